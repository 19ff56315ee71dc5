"""The order in which `auto` tries the back ends: the fastest on this processor first, as measured once.

Back ends round differently, so the choice must not vary between runs. It is made only from the record in the cache
folder. Where no record can be kept, nothing is measured, and the order is the fixed one.
"""

import hashlib
import json
import math
import os
import platform
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from edge_emotion.runtime.backends import PREFERENCE
from edge_emotion.settings.environment import cache_folder

FORMAT = 1
CLEAR_GAIN = 0.8
"""A back end passes a preferred one only with at most this share of its time: it takes more memory, and times vary."""
TRIAL_SECONDS = 60
_PACKAGES = {
    "litert": ("ai_edge_litert", "tflite_runtime"),
    "onnxruntime": ("onnxruntime",),
    "openvino": ("openvino",),
}
_PROCESSOR_FIELDS = ("model name", "flags", "CPU implementer", "CPU part", "Features")


def order_for(backend: str) -> tuple[str, ...]:
    """The order to give `open_backend` for this setting. Only `auto` has anything measured."""
    return fastest_first() if backend == "auto" else PREFERENCE


@cache
def fastest_first() -> tuple[str, ...]:
    """It may write to the cache folder, so call it before a lock-down. The answer then holds for this process."""
    installed = _installations()
    if len(installed) < 2:
        return PREFERENCE
    file = _record_file(installed)
    if _read_shares(file) is None:
        with suppress(OSError, ImportError):
            _measure_into(file, list(installed))
    shares = _read_shares(file) or {}
    if not shares:
        return PREFERENCE
    best = next(iter(shares))
    for name, share in shares.items():
        if share <= CLEAR_GAIN * shares[best]:
            best = name
    return tuple(dict.fromkeys([best, *shares, *PREFERENCE]))


def explain_choice() -> str:
    """Say what the order of `fastest_first` rests on, and how to have it measured again."""
    installed = _installations()
    if len(installed) < 2:
        return "No other runtime is installed."
    file = _record_file(installed)
    shares = _read_shares(file)
    if shares is None:
        return f"Nothing was timed, as no record could be kept in {file}. Check that it and its folder can be written."
    results = [
        f"{name} took {shares[name]:.1%} of a core" if name in shares else f"{name} failed" for name in installed
    ]
    return f"When the models were timed, {', and '.join(results)}. To time them again, delete {file}."


def _installations() -> dict[str, str]:
    return {name: stamp for name in PREFERENCE if (stamp := _installation(name))}


def _record_file(installed: dict[str, str]) -> Path:
    key = hashlib.sha256(json.dumps([FORMAT, _processor(), installed]).encode()).hexdigest()[:12]
    return cache_folder() / f"backends-{key}.json"


def _installation(name: str) -> str | None:
    """Text that changes when the runtime is upgraded, or None if it is absent. The runtime is not imported."""
    for package in _PACKAGES[name]:
        with suppress(OSError, ValueError):
            if (spec := find_spec(package)) and spec.origin:
                return f"{package} {os.stat(spec.origin).st_mtime}"
    return None


def _processor() -> list[str]:
    with suppress(OSError):
        lines = Path("/proc/cpuinfo").read_text(errors="replace").splitlines()
        return sorted({line for line in lines if line.startswith(_PROCESSOR_FIELDS)})
    return [platform.machine()]


def _read_shares(file: Path) -> dict[str, float] | None:
    """The share of a core that each working back end took, in order of preference. None if there is no good record."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(file.read_bytes())
        shares = {name: float(record["shares"][name]) for name in PREFERENCE if name in record["shares"]}
        if record["format"] == FORMAT and all(0 <= share < math.inf for share in shares.values()):
            return shares
    return None


def _measure_into(file: Path, names: list[str]) -> None:
    """Of several processes that start together, one measures, and the others wait for its record."""
    import fcntl  # Windows has none.

    if getattr(sys, "frozen", False) or not sys.executable:
        return  # There is no Python to run a trial with.
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    with file.open("a") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        if _read_shares(file) is None:
            shares = {name: share for name in names if math.isfinite(share := _trial(name))}
            record.truncate(0)
            record.write(json.dumps({"format": FORMAT, "shares": shares}) + "\n")


def _trial(name: str) -> float:
    """Run in a child, as a runtime cannot be unloaded, and may crash. Infinite for one that does not work."""
    with suppress(subprocess.SubprocessError, ValueError):
        child = subprocess.run(
            [sys.executable, "-m", "edge_emotion.runtime.trial", name],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TRIAL_SECONDS,
            check=True,
        )
        return float(child.stdout)
    return math.inf
