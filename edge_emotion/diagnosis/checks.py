"""All of `doctor`'s checks, in parts. A part can run in a child process, so that a crash is one more finding."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, astuple, replace
from tempfile import TemporaryFile

from edge_emotion.errors import EdgeEmotionError
from edge_emotion.events import Check
from edge_emotion.privacy.policy import enforce
from edge_emotion.privacy.probe import check_privacy
from edge_emotion.settings import Settings

VERDICTS = {True: "ok", False: "FAILED", None: "absent"}
_PREFIX = "check "
"""It marks our lines among those that a driver prints."""


def verdict_line(check: Check) -> str:
    return f"{VERDICTS[check.ok]:<8}{check.name}: {check.message}"


def _lock_down(settings: Settings) -> Iterator[Check]:
    gaps = " ".join(dict.fromkeys(probe.message for probe in check_privacy() if not probe.ok))
    yield Check("lock-down", not gaps, gaps or "It holds. `edge-emotion doctor --privacy` shows each part.")


def _models(settings: Settings) -> Iterator[Check]:
    from edge_emotion.diagnosis.models import check_models
    from edge_emotion.diagnosis.pulled import check_pulled

    yield from check_models(settings)
    yield from check_pulled(settings)


def _devices(settings: Settings) -> Iterator[Check]:
    """It locks the process down, so it comes last."""
    from edge_emotion.diagnosis.devices import check_devices, check_permissions

    yield from check_permissions()
    # The devices are tried as `stream` would open them, and real media is never read without the lock.
    enforce(replace(settings, strict=False, allow_network=settings.network_camera), devices=True)
    yield from check_devices(settings)


PARTS: dict[str, Callable[[Settings], Iterator[Check]]] = {
    "lock-down": _lock_down,
    "models": _models,
    "devices": _devices,
}


def check_all(settings: Settings) -> Iterator[Check]:
    for part in PARTS.values():
        yield from part(settings)


def check_in_child(part: str, settings: Settings) -> Iterator[Check]:
    """The settings go through a pipe, as other users could read a camera's password among the arguments."""
    command = [sys.executable, "-X", "faulthandler", "-m", __name__, part]
    with (
        TemporaryFile() as complaints,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints) as child,
    ):
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                child.stdin.write(json.dumps(asdict(settings)).encode())
            for line in child.stdout:
                if line.startswith(_PREFIX.encode()):
                    yield Check(*json.loads(line[len(_PREFIX) :]))
            child.wait()
        finally:
            child.kill()
        if child.returncode:
            complaints.seek(0)
            yield Check(part, False, _crash(child.returncode, complaints.read().decode(errors="replace")))


def _crash(status: int, complaints: str) -> str:
    lines = [line.strip() for line in complaints.strip().splitlines()]
    if status > 0:
        return f"The checks stopped early. {lines[-1] if lines else f'The exit status was {status}.'}"
    stack = complaints.partition("Current thread")[2].splitlines()
    places = [line.strip() for line in stack if line.startswith("  File") and "<frozen" not in line]
    where = f", in {places[0].removeprefix('File ')}" if places else ""
    return f"The checks crashed ({signal.strsignal(-status)}){where}. Please report this."


def _run_as_child(part: str) -> None:
    settings = Settings(**json.load(sys.stdin))
    try:
        for check in PARTS[part](settings):
            print(f"\n{_PREFIX}{json.dumps(astuple(check))}", flush=True)
    except EdgeEmotionError as error:
        sys.exit(str(error))
    os._exit(0)  # A driver that hangs would hang the libraries' clean-up too.


if __name__ == "__main__":
    _run_as_child(sys.argv[1])
