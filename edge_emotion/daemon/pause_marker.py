"""An empty file that says that the daemon is paused, so that a restart does not turn the devices back on."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from edge_emotion.privacy.mounts import through_lock
from edge_emotion.settings import Settings
from edge_emotion.settings.environment import state_folder


class PauseMarker:
    """It exists exactly while the daemon is paused. With `keep_pause` off, a clean stop removes it."""

    def __init__(self, settings: Settings) -> None:
        socket = os.path.abspath(str(settings.socket))
        self._outlasts_stop = settings.keep_pause
        self._beside_socket = Path(f"{socket}.paused")
        self.path = self._beside_socket
        self.warning = ""
        """What to tell whoever pauses, if the marker could not be given a lasting place."""
        # The socket's folder is usually emptied at each boot, and systemd empties it at each exit too.
        if settings.keep_pause or "RUNTIME_DIRECTORY" in os.environ:
            folder = state_folder()
            if fault := _prepare(folder):
                self.warning = (
                    f"A reboot or a restart may end this pause, as {folder} cannot be used: {fault}."
                    " Set STATE_DIRECTORY to a folder that may be written."
                )
            else:
                self.path = folder / f"{hashlib.sha256(os.fsencode(socket)).hexdigest()[:12]}.paused"

    @property
    def is_set(self) -> bool:
        """A run with other settings, or with no state folder, may have left its marker beside the socket."""
        return os.path.lexists(self.path) or os.path.lexists(self._beside_socket)

    def set(self) -> None:
        """Raises `OSError`. The file is never opened for writing, which the lock-down forbids."""
        with suppress(FileExistsError):
            os.close(os.open(through_lock(self.path), os.O_RDONLY | os.O_CREAT | os.O_EXCL, 0o600))
            _sync(self.path.parent)

    def clear(self) -> None:
        """Raises `OSError`."""
        for path in (self.path, self._beside_socket):
            if os.path.lexists(path):  # A read-only mount refuses to delete even a file that is not there.
                through_lock(path).unlink(missing_ok=True)
                _sync(path.parent)

    def stop_cleanly(self) -> None:
        if not self._outlasts_stop:
            with suppress(OSError):
                self.clear()


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _prepare(folder: Path) -> str | None:
    """Make the folder. Returns the reason if it cannot be used."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        return error.strerror
    return None if os.access(folder, os.W_OK | os.X_OK) else "Permission denied"
