import subprocess
import sys


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_importing_the_package_loads_no_runtime_and_no_device_library():
    loaded = python("import sys, edge_emotion; print(*sys.modules)").stdout.split()
    assert not {"onnxruntime", "sounddevice", "cv2", "av"} & set(loaded)


def test_a_runtime_that_was_imported_first_gets_a_warning():
    earlier = "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY'); sys.modules['onnxruntime'] = sys"
    assert "cannot be promised" in python(f"{earlier}; import edge_emotion").stderr
