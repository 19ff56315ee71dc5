"""The browsers that have signed in with the token. They stay signed in through a restart of the dashboard."""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path

from edge_emotion.settings.environment import state_folder

FOLDER = "dashboard-sessions-1"
"""Version 1 of the store: an empty file for each session, named by the HMAC-SHA256 of its id under the token."""
MAX_SESSIONS = 1024
"""Past this, the one that was used longest ago is signed out."""


class Sessions:
    """Starts, knows and ends sessions. The store reveals neither an id nor the token, and a new token ends them all."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self.folder = state_folder() / FOLDER
        self._unsaved: list[Path] = []
        """Sessions whose file could not be made. They last until the dashboard stops."""
        self.fault: str | None = None
        """Why the folder cannot be used."""
        try:
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            self.fault = error.strerror

    def _file(self, session: str) -> Path:
        return self.folder / hmac.new(self._token, session.encode(), "sha256").hexdigest()

    def start(self) -> str:
        """Returns the new session's id."""
        session = secrets.token_hex()
        try:
            self._file(session).touch(0o600)
        except OSError:
            self._unsaved = [*self._unsaved, self._file(session)][-MAX_SESSIONS:]
        with suppress(OSError):
            for oldest in sorted(self.folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)[:-MAX_SESSIONS]:
                oldest.unlink()
        return session

    def use(self, session: str) -> bool:
        """Whether the session is open."""
        file = self._file(session)
        with suppress(OSError):
            os.utime(file)
        return file in self._unsaved or os.path.exists(file)

    def end(self, session: str) -> None:
        """Raises `OSError` if the session stays open."""
        file = self._file(session)
        self._unsaved = [each for each in self._unsaved if each != file]
        if os.path.exists(file):
            file.unlink()
