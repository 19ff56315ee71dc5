"""What each privacy mode means for a command's own process."""

import grp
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
    settings: Settings,
    devices: bool,
    socket: str | None = None,
    log: str | None = None,
    speaks: bool = False,
    marker: Path | None = None,
) -> Status:
    """Lock down as the mode asks, and say what holds. Call it before any thread starts.

    In the folder of `socket` only sockets can be made, and in that of `marker` only empty files. The folder `log`
    may be written. `speaks` leaves a loudspeaker open where the other devices are not.
    """
    if settings.privacy == "open":
        return _status("open", "Privacy mode open: the kernel enforces nothing.", settings)
    rights = dict(DEVICES) if devices else {}
    if speaks and os.path.isdir("/dev/snd"):
        rights["/dev/snd"] = landlock.WRITE
    on_gpu = settings.backend in GPU_BACKENDS
    if on_gpu:  # CUDA names its threads through /proc, and does not start if it cannot.
        rights |= {**DEVICES, "/proc/self/task": landlock.CHANGE}
    if cached := (on_gpu or (devices and is_pipeline(settings.camera))) and _made(cache_folder()):
        rights[str(cache_folder())] = landlock.CHANGE
    for file, right in ((socket, landlock.MAKE_SOCKET), (marker, landlock.MAKE_FILE)):
        if file:
            folder = os.path.dirname(os.path.abspath(file))
            rights[folder] = rights.get(folder, 0) | right | landlock.REMOVE
    if log:
        rights[log] = landlock.CHANGE
    # Without Landlock, the unit's read-only mounts are the lock, and they leave these open.
    units_folders = [] if landlock.is_available() else _units_folders()
    rights |= dict.fromkeys(units_folders, landlock.CHANGE)
    needs_groups = bool(socket) and _is_other_group(settings.socket_group)
    gaps = apply_lock(rights, settings.allow_network, settings.strict, needs_groups)
    if settings.allow_network:
        gaps += ("The network is open, as allow_network asks.",)
    if gaps:
        return _status("partial", f"Privacy mode {settings.privacy}, in part. {' '.join(gaps)}", settings)
    exceptions = {"the event log": log, "the cache": cached, "in the service's own folders": units_folders}
    but = " and ".join(name for name, used in exceptions.items() if used)
    holds = f"no network, no core dumps, and no writing of files{but and f' but {but}'}"
    return _status("ok", f"Privacy mode {settings.privacy}: {holds}.", settings)


def restated(status: Status, old: Settings, new: Settings) -> Status:
    """The status that `enforce` gave for the old settings, as it reads for the new. The lock-down stays the same."""
    return _status(status.state, status.message.removesuffix(_limits(old)), new, status.time)


def _status(state: str, lock_down: str, settings: Settings, time: float = 0.0) -> Status:
    return Status(time, "privacy", state, lock_down + _limits(settings))


def _limits(settings: Settings) -> str:
    """What the settings keep the device from seeing, hearing or telling. Each sentence follows a space."""
    sentences = []
    if settings.privacy == "aggregate":
        sentences.append(f"Only counts and shares come out, of at least {settings.min_visitors} visitors.")
    if settings.mask:
        regions = " and ".join(f"[{', '.join(f'{each:g}' for each in region)}]" for region in settings.mask)
        sentences.append(f"The picture is masked at {regions}.")
    if settings.camera is False:
        sentences.append("The camera is off.")
    if settings.mic is False:
        sentences.append("The microphone is off.")
    if settings.writer_socket and settings.respond:
        sentences.append(f"What is said goes to the writer of replies on {settings.writer_socket}.")
    return "".join(f" {sentence}" for sentence in sentences)


def _units_folders() -> list[str]:
    given = [os.environ.get(f"{kind}_DIRECTORY", "") for kind in ("RUNTIME", "STATE", "CACHE", "LOGS")]
    return [folder for folders in given for folder in folders.split(":") if os.path.isdir(folder)]


def _is_other_group(group: str | None) -> bool:
    return grp.getgrnam(group).gr_gid != os.getegid() if group else False


def _made(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return os.path.isdir(folder)
