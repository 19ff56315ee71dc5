import hashlib
import subprocess
import sys


def test_a_checksum_is_sha256_and_a_stream_does_not_load_openssl_for_it():
    program = """
import sys
import edge_emotion, cv2, onnxruntime
by_a_library = "hashlib" in sys.modules
import edge_emotion.cli.commands.stream, edge_emotion.pipeline.live
from edge_emotion.checksums import sha256
edge_emotion.Recognizer(backend="onnxruntime")
print(sha256(b"abc"), "hashlib" in sys.modules and not by_a_library)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    checksum, loaded = printed.split()
    assert checksum == hashlib.sha256(b"abc").hexdigest()
    assert loaded == "False"
