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
        from edge_emotion.settings.installation import how_to_add_extra

        raise ModelError(
            f"This onnxruntime crashes while a core is switched off, and of cores {present} only {online} are on."
            " Choose a power mode with every core (on a Jetson, with `sudo nvpmodel -m MODE`), or use the litert back"
            f" end, which `auto` prefers. {how_to_add_extra('litert')}"
        )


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
