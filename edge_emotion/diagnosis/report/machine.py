"""Facts about the board and the software on it. None tells one board from another: no name, address or serial."""

import platform
import re
import sys
from contextlib import suppress
from pathlib import Path

from edge_emotion import __version__
from edge_emotion.capture.camera.finder import list_cameras
from edge_emotion.settings.installation import installed_version, packaged_as

ROOT = Path("/")
_FILES = {
    # Each fact's file, and the part of it that is wanted.
    "board": ("sys/firmware/devicetree/base/model", r"([^\0]+)"),
    "system": ("etc/os-release", r'PRETTY_NAME="?([^"\n]+)'),
    "Jetson Linux": ("etc/nv_tegra_release", r"(R\d+ .*?REVISION: [\d.]+)"),
    "Jetson power mode": ("var/lib/nvpmodel/status", r"pmode:0*(\d+)"),
    "Raspberry Pi throttling flags": ("sys/devices/platform/soc/soc:firmware/get_throttled", r"(\w+)"),
    "processor": ("proc/cpuinfo", r"(?:model name|CPU part)\s*: (.+)"),
    "cores present": ("sys/devices/system/cpu/present", r"(.+)"),
    "cores online": ("sys/devices/system/cpu/online", r"(.+)"),
    "governor": ("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", r"(.+)"),
    "memory": ("proc/meminfo", r"MemTotal:\s*(.+)"),
}
LIBRARIES = (
    "numpy",
    "opencv-python-headless",
    "opencv-python",
    "av",
    "sounddevice",
    "soxr",
    "onnxruntime",
    "onnxruntime-gpu",
    "ai-edge-litert",
    "tflite-runtime",
    "openvino",
    "ctranslate2",
    "piper-tts",
)


def describe_machine() -> dict[str, str]:
    facts = {"kernel": f"{platform.system()} {platform.release()} on {platform.machine()}"}
    for name, (file, pattern) in _FILES.items():
        with suppress(OSError):
            if found := re.search(pattern, (ROOT / file).read_text(errors="replace")):
                facts[name] = found[1]
    return facts


def describe_software() -> dict[str, str]:
    """No runtime is imported for this, as it might crash."""
    import cv2

    kind = packaged_as() or ("virtual environment" if sys.prefix != sys.base_prefix else "system's Python")
    return {
        "edge-emotion": f"{__version__}, in the {kind}",
        "Python": platform.python_version(),
        "OpenCV in use": cv2.__version__,  # A board's own is no package of pip's.
        **{name: version for name in LIBRARIES if (version := installed_version(name))},
    }


def describe_devices() -> dict[str, str]:
    """From the kernel's lists. A sound card's longer name is left out, as it may hold a serial number."""
    devices = {
        camera["path"]: camera["name"] + (f", needs {camera['needs']}" if camera["needs"] else "")
        for camera in list_cameras()
    }
    with suppress(OSError):
        cards = (ROOT / "proc/asound/cards").read_text(errors="replace")
        devices |= {f"sound card {index}": name for index, name in re.findall(r"(?m)^ ?(\d+) \[.*?\]: (.+)", cards)}
    return devices
