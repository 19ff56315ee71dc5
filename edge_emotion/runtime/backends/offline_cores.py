"""Keep onnxruntime from aborting the process on an Arm board that has cores switched off.

Versions 1.19 to 1.23 at least do that, as they are imported or make their first session, and Python 3.10 gets none
that is later. A Jetson's lower power modes switch cores off. Not every build aborts, so a child process tries it.
"""

import os
import platform
import subprocess
import sys
from functools import cache
from pathlib import Path

from edge_emotion.errors import ModelError

CPUS = Path("/sys/devices/system/cpu")
EARLIER_RELEASE = "onnxruntime==1.18.1"
LATER_RELEASE = "onnxruntime>=1.32"
"""Both were seen to load with cores switched off."""
TRIAL_SECONDS = 60
_TRIAL = """
from edge_emotion.privacy import kernel

kernel.prctl(kernel.PR_SET_DUMPABLE, 0)  # An abort is expected, and must leave no crash report.
import onnxruntime
from onnxruntime.datasets import get_example

onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CPUExecutionProvider"])
"""


def cores() -> tuple[str, str] | None:
    """The cores that are online and those that are present, as the kernel lists them."""
    try:
        return (CPUS / "online").read_text().strip(), (CPUS / "present").read_text().strip()
    except OSError:
        return None


def check_onnxruntime_survives() -> None:
    """Call this before importing onnxruntime. With every core online it costs nothing."""
    if (listed := cores()) is None or not platform.machine().startswith(("aarch64", "arm")):
        return
    online, present = listed
    if online != present and _trial_aborts(online):
        raise ModelError(
            f"This onnxruntime crashes while a core is switched off, and of cores {present} only {online} are on."
            f" Choose a power mode with every core (on a Jetson, with `sudo nvpmodel -m MODE`), or {_other_remedy()}"
        )


def _other_remedy() -> str:
    from edge_emotion.settings import installation

    if installation.packaged_as() or installation.installed_version("onnxruntime-gpu"):
        return f"use the litert back end, which reads faces and voices. {installation.how_to_add_extra('litert')}"
    if sys.version_info >= (3, 11):
        packages = [LATER_RELEASE]
    else:
        packages = [EARLIER_RELEASE, "numpy<2"]
        if installation.installed_version("opencv-python-headless"):
            packages.append("opencv-python-headless<4.12")  # Later ones need numpy 2.
    return f"use a release that does not. Run: {installation.install_command(packages)}"


@cache
def _trial_aborts(online: str) -> bool:
    """Tried once for each set of cores. An ordinary error is left for the real import to explain."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        trial = subprocess.run(
            [sys.executable, "-c", _TRIAL],
            env=environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TRIAL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return True
    return trial.returncode < 0
