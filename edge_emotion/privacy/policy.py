"""What each privacy mode means for a command's own process."""

import os
from contextlib import suppress
from pathlib import Path

from edge_emotion.errors import SettingsError
from edge_emotion.events import Status
from edge_emotion.privacy import landlock
from edge_emotion.privacy.lock import DEVICES, apply_lock
from edge_emotion.settings import GPU_BACKENDS, Settings, is_pipeline
from edge_emotion.settings.environment import cache_folder


def check_sources(settings: Settings) -> None:
    if settings.network_camera and settings.privacy != "open" and not settings.allow_network:
        raise SettingsError(
            f"A network camera needs the network, which privacy mode {settings.privacy} closes. Choose"
            " --allow-network, which keeps the rest of the lock-down, or --privacy open, which has none."
        )


def covers(locked_for: Settings, wanted: Settings) -> bool:
    """Whether a lock-down that was made for one source leaves open what another needs."""
    if locked_for.privacy == "open" or not wanted.live:
        return True
    return locked_for.live and (is_pipeline(locked_for.camera) or not is_pipeline(wanted.camera))


def enforce(
    settings: Settings, devices: bool, socket: str | None = None, log: str | None = None, speaks: bool = False
) -> Status:
    """Lock down as the mode asks, and say what holds. Call it before any thread starts.

    The folder of `socket` is only ever deleted from, and the folder `log` may be written. `speaks` leaves
    a loudspeaker open where the other devices are not.
    """
    if settings.privacy == "open":
        return Status(0.0, "privacy", "open", "Privacy mode open: the kernel enforces nothing.")
    rights = dict(DEVICES) if devices else {}
    if speaks and os.path.isdir("/dev/snd"):
        rights["/dev/snd"] = landlock.WRITE
    on_gpu = settings.backend in GPU_BACKENDS
    if on_gpu:  # CUDA names its threads through /proc, and does not start if it cannot.
        rights |= {**DEVICES, "/proc/self/task": landlock.CHANGE}
    if cached := (on_gpu or (devices and is_pipeline(settings.camera))) and _made(cache_folder()):
        rights[str(cache_folder())] = landlock.CHANGE
    if socket:
        folder = os.path.dirname(os.path.abspath(socket))
        rights[folder] = rights.get(folder, 0) | landlock.REMOVE
    if log:
        rights[log] = landlock.CHANGE
    gaps = apply_lock(rights, settings.allow_network, settings.strict)
    if settings.allow_network:
        gaps += ("The network is open, as allow_network asks.",)
    if gaps:
        return Status(0.0, "privacy", "partial", f"Privacy mode {settings.privacy}, in part. {' '.join(gaps)}")
    but = " and ".join(name for name, used in (("the event log", log), ("the cache", cached)) if used)
    holds = f"no network, no core dumps, and no writing of files{but and f' but {but}'}"
    if settings.privacy == "aggregate":
        holds += f"; only counts and shares come out, of at least {settings.min_visitors} visitors"
    return Status(0.0, "privacy", "ok", f"Privacy mode {settings.privacy}: {holds}.")


def _made(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return os.path.isdir(folder)
