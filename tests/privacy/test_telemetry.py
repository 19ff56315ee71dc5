import os
import shutil
import subprocess
import sys

import pytest

from tests.support.results import COMMAND


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_importing_the_package_loads_no_runtime_and_no_device_library():
    loaded = python("import sys, edge_emotion; print(*sys.modules)").stdout.split()
    assert not {"onnxruntime", "sounddevice", "cv2", "av"} & set(loaded)


def test_a_runtime_that_was_imported_first_gets_a_warning():
    earlier = "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY'); sys.modules['onnxruntime'] = sys"
    assert "cannot be promised" in python(f"{earlier}; import edge_emotion").stderr


def test_a_run_opens_no_internet_socket_and_leaves_the_home_folder_alone(tmp_path):
    """In an empty network, and with a clean environment: onnxruntime keeps quiet by itself when CI is set."""
    isolated = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("strace") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs strace and network namespaces")
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    command = [*isolated, "strace", "-f", "-e", "trace=socket,openat", "-o", trace, *COMMAND, "stream", "--demo"]
    subprocess.run(command, env={"PATH": os.environ["PATH"], "HOME": str(home)}, check=True, capture_output=True)
    assert "voice.int8.onnx" in trace.read_text()
    assert "AF_INET" not in trace.read_text()
    assert list(home.iterdir()) == []
