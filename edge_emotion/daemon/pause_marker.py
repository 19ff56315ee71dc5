"""An empty file that says that the daemon is paused, so that a crash does not turn the devices back on."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from edge_emotion.errors import ServiceError
from edge_emotion.settings import Settings


class PauseMarker:
    """It exists exactly while the daemon is paused. A clean stop removes it, unless `keep_pause` is on."""

    def __init__(self, settings: Settings) -> None:
        socket = os.path.abspath(str(settings.socket))
        self._outlasts_stop = settings.keep_pause
        self.path = Path(f"{socket}.paused")
        # The socket's folder is usually emptied at each boot, and systemd empties it at each exit too.
        if settings.keep_pause or "RUNTIME_DIRECTORY" in os.environ:
            folder = _state_folder()
            if not (fault := _prepare(folder)):
                self.path = folder / f"{hashlib.sha256(os.fsencode(socket)).hexdigest()[:12]}.paused"
            elif settings.keep_pause:
                raise ServiceError(
                    f"keep_pause needs the folder {folder}: {fault}. Set STATE_DIRECTORY to one that may be written."
                )

    @property
    def is_set(self) -> bool:
        return os.path.lexists(self.path)

    def set(self) -> None:
        """Raises `OSError`. The file is never opened for writing, which the lock-down forbids."""
        with suppress(FileExistsError):
            os.close(os.open(self.path, os.O_RDONLY | os.O_CREAT | os.O_EXCL, 0o600))
            self._sync()

    def clear(self) -> None:
        """Raises `OSError`."""
        with suppress(FileNotFoundError):
            self.path.unlink()
            self._sync()

    def stop_cleanly(self) -> None:
        if not self._outlasts_stop:
            with suppress(OSError):
                self.clear()

    def _sync(self) -> None:
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _state_folder() -> Path:
    # The system unit that version 0.1.0 installed has a cache folder and no state folder.
    if given_by_systemd := os.environ.get("STATE_DIRECTORY") or os.environ.get("CACHE_DIRECTORY"):
        return Path(given_by_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")) / "edge-emotion"


def _prepare(folder: Path) -> str | None:
    """Make the folder. Returns the reason if it cannot be used."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        return error.strerror
    return None if os.access(folder, os.W_OK | os.X_OK) else "Permission denied"
