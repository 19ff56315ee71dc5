"""The child process that writes files for a parent that is locked against doing so. It runs outside the package.

It is told one file, or one folder, as it starts, and can be made to write nowhere else. It reads orders from standard
input. A file has no name until it is whole, so one that is never finished leaves nothing, even after a power cut.
"""

import os
import shutil
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

HEADER = struct.Struct("!cQ")
"""An order, and its number: the position for `SEEK`, and for the others the length of the bytes that follow."""
BEGIN = b"B"
"""Begin a file, and drop any unfinished one. In a folder, the bytes are its path below that."""
WRITE = b"W"
SEEK = b"S"
FINISH = b"F"
DONE = b"D"
"""Written to standard output when a file in a folder is in place."""


def is_stream(path: str) -> bool:
    """Whether this is a pipe or a device, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _open_nameless(folder: str) -> BinaryIO | None:
    """None where the file system has no such files, as on FAT. There a draft has a hidden name."""
    if not os.path.isdir("/proc/self/fd"):
        return None
    try:
        return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except OSError:
        return None


class _Draft:
    def __init__(self, path: str, stream: bool) -> None:
        self._path = path
        name = f".edge-emotion-{os.urandom(6).hex()}.partial"  # Machines that share a folder may share a process id.
        self._partial = None if stream else os.path.join(os.path.dirname(path), name)
        self._nameless = None if stream else _open_nameless(os.path.dirname(path))
        if self._nameless:
            self.file = self._nameless
        else:
            self.file = open(self._partial, "xb") if self._partial else open(path, "wb")  # noqa: SIM115

    def finish(self) -> None:
        self.file.flush()
        if not self._partial:
            return
        os.fsync(self.file.fileno())
        if self._nameless:
            descriptors = os.open("/proc/self/fd", os.O_RDONLY)  # With a folder given, Python follows the link.
            os.link(str(self.file.fileno()), self._partial, src_dir_fd=descriptors)
            os.close(descriptors)
        with suppress(OSError):  # There is no old file, or only root may give the new one to its owner.
            shutil.copymode(self._path, self._partial)
            os.chown(self._partial, os.stat(self._path).st_uid, os.stat(self._path).st_gid)
        os.replace(self._partial, self._path)

    def close(self) -> None:
        with suppress(OSError):
            self.file.close()
        if self._partial:
            with suppress(OSError):
                os.unlink(self._partial)


def _orders(source: BinaryIO) -> Iterator[tuple[bytes, int, bytes]]:
    while len(header := source.read(HEADER.size)) == HEADER.size:
        order, number = HEADER.unpack(header)
        yield order, number, b"" if order == SEEK else source.read(number)


def _begin(kind: str, target: str, name: bytes) -> _Draft:
    if kind == "folder":
        path = os.path.join(target, os.path.normpath(os.sep + os.fsdecode(name)).lstrip(os.sep))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return _Draft(path, stream=False)
    return _Draft(target, stream=True) if is_stream(target) else _Draft(os.path.realpath(target), stream=False)


def serve(kind: str, target: str, source: BinaryIO) -> None:
    draft = None
    try:
        for order, number, content in _orders(source):
            if order == BEGIN:
                if draft:
                    draft.close()
                draft = _begin(kind, target, content)
            elif draft and order == WRITE:
                draft.file.write(content)
            elif draft and order == SEEK:
                draft.file.seek(number)
            elif draft and order == FINISH:
                draft.finish()
                if kind == "folder":
                    os.write(sys.stdout.fileno(), DONE)
    finally:
        if draft:
            draft.close()


if __name__ == "__main__":
    # A signal for the whole service or terminal is the parent's to handle. This process ends when the orders do.
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    try:
        serve(sys.argv[1], sys.argv[2], sys.stdin.buffer)
    except OSError as failure:
        sys.exit(failure.strerror)
