"""The child process that writes files for a parent that is locked against doing so. It runs outside the package.

It is told one file, or one folder, as it starts, and can be made to write nowhere else. It reads orders from standard
input. Each file is written under a temporary name and put in place whole, so one that is never finished leaves nothing.
"""

import os
import shutil
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

HEADER = struct.Struct("!cQ")
"""An order, and its number: the position for `SEEK`, and for the others the length of the bytes that follow."""
BEGIN = b"B"
"""Begin a file, and drop any unfinished one. In a folder, the bytes are its name."""
WRITE = b"W"
SEEK = b"S"
FINISH = b"F"


def is_stream(path: str) -> bool:
    """Whether this is a pipe or a device, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


class _Draft:
    def __init__(self, path: str, stream: bool) -> None:
        self._path = path
        self._partial = None if stream else os.path.join(os.path.dirname(path), f".edge-emotion-{os.getpid()}.partial")
        self.file = open(self._partial, "xb") if self._partial else open(path, "wb")  # noqa: SIM115

    def finish(self) -> None:
        self.file.flush()
        if self._partial:
            os.fsync(self.file.fileno())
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
        return _Draft(os.path.join(target, os.path.basename(os.fsdecode(name))), stream=False)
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
    finally:
        if draft:
            draft.close()


if __name__ == "__main__":
    try:
        serve(sys.argv[1], sys.argv[2], sys.stdin.buffer)
    except OSError as failure:
        sys.exit(failure.strerror)
