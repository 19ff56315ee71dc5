"""How to add a library to this installation, however it was made.

The advice names packages, and never `edge-emotion[extra]` or `.[extra]`: we are on no package index, the checkout
may not exist, and resolving our own requirements again would replace a board's OpenCV, numpy and onnxruntime.
"""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_WORDS = ("ctranslate2>=4.6", "huggingface-hub>=0.23")
_PIPER = "piper-tts>=1.3"
EXTRAS = {
    "openvino": ("openvino>=2024.4",),
    "litert": ("ai-edge-litert>=1.2",),
    "words": _WORDS,
    "languages": (*_WORDS, "tokenizers>=0.19"),
    "reply": (*_WORDS, "livekit>=1.1", _PIPER),
    "mqtt": ("paho-mqtt>=2",),
    "ros2": ("cyclonedds>=0.10.2",),
    "prometheus": ("prometheus-client>=0.20",),
}
"""As in pyproject.toml, which a test holds it to."""
FILE_PACKAGES = ("av", "pillow-heif")
"""What files need, and the smallest install leaves out. The second brings Pillow."""
_PIPER_NEEDS = ("pathvalidate>=3,<4",)
"""What Piper requires beside onnxruntime."""
_USE_NUMPY = ("ai-edge-litert", "ctranslate2", "livekit", "onnxruntime", "openvino", "piper-tts")

PACKAGED = Path("/opt/edge-emotion")
"""The environment of the Debian package and of the container. It has no pip, and an upgrade replaces it."""
DPKG_RECORD = Path("/var/lib/dpkg/info/edge-emotion.list")


def installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def packaged_as() -> str | None:
    """`Debian package` or `container`; None for an environment that pip or uv made, even at the same place."""
    if Path(sys.prefix) != PACKAGED or (PACKAGED / "bin/activate").exists():
        return None
    return "Debian package" if DPKG_RECORD.exists() else "container"


def how_to_add_extra(extra: str) -> str:
    """A sentence that ends in the command."""
    kind = packaged_as()
    if kind is None:
        return f"Run: {install_command(EXTRAS[extra])}"
    have = [name for name, packages in EXTRAS.items() if all(installed_version(_name(each)) for each in packages)]
    extras = ",".join(dict.fromkeys([*have, extra]))
    if kind == "container":
        return f"Build the image again, in a checkout: podman build --build-arg EXTRAS={extras} -t edge-emotion ."
    architecture = "arm64" if os.uname().machine == "aarch64" else "amd64"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return (
        "Install a Debian package that has it, which you build in a checkout:"
        f" packaging/build-deb --arch {architecture} --python {python} --extras {extras}"
    )


def how_to_add(*packages: str) -> str:
    """The same for packages, which may be base requirements that were left out."""
    for extra, requirements in EXTRAS.items():
        if tuple(_name(each) for each in requirements) == packages:
            return how_to_add_extra(extra)
    if kind := packaged_as():
        return f"The {kind} holds {' and '.join(packages)}, so install that again."
    return f"Run: {install_command(packages)}"


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement, maxsplit=1)[0]


def install_command(packages: Sequence[str]) -> str:
    """The shell command that installs these into this environment, and leaves a board's own libraries alone."""
    wanted = list(packages)
    # A system's own OpenCV is built for its numpy 1, and a newer library would bring numpy 2.
    if any(_name(each) in _USE_NUMPY for each in wanted) and (installed_version("numpy") or "").startswith("1."):
        wanted.append("numpy<2")
    install = _installer()
    if _PIPER in wanted and installed_version("onnxruntime-gpu"):
        # Piper asks for the CPU's onnxruntime, which would be written over the GPU's.
        wanted.remove(_PIPER)
        return f"{shlex.join([*install, *wanted, *_PIPER_NEEDS])} && {shlex.join([*install, '--no-deps', _PIPER])}"
    return shlex.join([*install, *dict.fromkeys(wanted)])


def _installer() -> list[str]:
    """It names this Python, as the environment need not be the active one."""
    is_roots = sys.prefix != sys.base_prefix and os.stat(sys.prefix).st_uid == 0 and os.geteuid() != 0
    sudo = ["sudo"] if is_roots else []
    if find_spec("pip"):
        return [*sudo, sys.executable, "-m", "pip", "install"]
    if _made_by_uv():
        return [*sudo, "uv", "pip", "install", "--python", sys.executable]
    return [*sudo, "pip", "--python", sys.executable, "install"]


def _made_by_uv() -> bool:
    try:
        return (metadata.distribution("edge-emotion").read_text("INSTALLER") or "").strip() == "uv"
    except metadata.PackageNotFoundError:
        return False
