"""The socket's file: where it is, who may use it, and who has it already."""

import errno
import fcntl
import os
import socket
import stat
import time
from contextlib import suppress
from pathlib import Path

from edge_emotion.daemon.permissions import group_id, share_with_group
from edge_emotion.errors import ServiceError
from edge_emotion.privacy.mounts import through_lock

SYSTEM_SOCKET = "/run/edge-emotion/events.sock"
MAX_PATH_BYTES = 107


def user_socket() -> str:
    return f"{os.environ.get('XDG_RUNTIME_DIR') or f'/run/user/{os.getuid()}'}/edge-emotion/events.sock"


def default_socket() -> str:
    return SYSTEM_SOCKET if os.getuid() == 0 else user_socket()


def check_length(path: str) -> None:
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise ServiceError(f"The socket path {path} is past the limit of {MAX_PATH_BYTES} bytes. Choose a shorter one.")


class Listener:
    """The listening socket and its file. Only the daemon's user may connect, and `group` if there is one."""

    def __init__(self, path: str, group: str | None) -> None:
        check_length(path)
        self._path = Path(path)
        self._group_id = group_id(group)
        self._inode: int | None = None
        self._open()

    @property
    def is_reachable(self) -> bool:
        """Whether the file at the path is still this socket."""
        try:
            return self._path.lstat().st_ino == self._inode
        except OSError:
            return False

    def reopen(self) -> None:
        """Listen on a new socket at the same path. Raises `ServiceError` if that cannot be done."""
        self.socket.close()
        self._inode = None
        try:
            self._open()
        except ServiceError as error:
            raise ServiceError(
                f"The socket {self._path} was deleted and cannot be made again, so the daemon has stopped: nobody"
                f" could have paused it. Start it again. The cause: {str(error).partition('. ')[0]}."
            ) from None

    def _open(self) -> None:
        shared = self._group_id is not None
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self._path.parent.mkdir(0o755 if shared else 0o700, parents=True, exist_ok=True)
            self._bind_alone()
            if self._group_id is not None:
                share_with_group(through_lock(self._path), self._group_id, 0o660)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise ServiceError(
                    f"The socket {self._path} cannot be set up: {error.strerror}. Choose a --socket in a folder that"
                    f" you may write{', and a group that you are in' if shared else ''}."
                ) from None
            raise

    def _bind_alone(self) -> None:
        """With the folder locked, two daemons that start at once cannot both take a socket for stale."""
        folder = os.open(self._path.parent, os.O_RDONLY)
        mask = os.umask(0o177)
        try:
            for _ in range(100):  # A stranger's lock on a shared folder must not hold us for ever.
                with suppress(BlockingIOError):
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(0.01)
            self._remove_if_stale()
            self.socket.bind(str(through_lock(self._path)))
            self._inode = self._path.stat().st_ino
            self.socket.listen(512)
        finally:
            os.umask(mask)
            os.close(folder)

    def _remove_if_stale(self) -> None:
        if not os.path.lexists(self._path):
            return
        if not stat.S_ISSOCK(self._path.lstat().st_mode):
            raise ServiceError(f"{self._path} is there and is no socket, so it is left alone. Choose another --socket.")
        with socket.socket(socket.AF_UNIX) as caller:
            caller.setblocking(False)
            if caller.connect_ex(str(self._path)) != errno.ECONNREFUSED:
                raise ServiceError(f"A daemon is already running on {self._path}. Stop it, or choose another --socket.")
        through_lock(self._path).unlink()

    def close(self) -> None:
        if self.is_reachable:
            with suppress(OSError):
                through_lock(self._path).unlink()
        self.socket.close()
