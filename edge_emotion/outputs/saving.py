"""Save results from a process that is locked against writing files, through a child that starts before the lock."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.outputs import writer

Self = TypeVar("Self", bound="_Pending")


def check_distinct(paths: Mapping[str, str | None]) -> None:
    """Refuse two flags that name the same output."""
    flags: dict[str, str] = {}
    for flag, path in paths.items():
        if path and flags.setdefault(os.path.realpath(path), flag) != flag:
            raise SettingsError(f"{flags[os.path.realpath(path)]} and {flag} both name {path}. Give each its own.")


class _Pending:
    """The parent's side of one `writer` process."""

    def __init__(self, path: str) -> None:
        self.path = path

    def _start(self, kind: str) -> None:
        command = [sys.executable, "-I", "-S", writer.__file__, kind, self.path]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)

    def _send(self, order: bytes, content: bytes = b"", position: int | None = None) -> None:
        assert self._child.stdin
        try:
            self._child.stdin.write(writer.HEADER.pack(order, len(content) if position is None else position))
            self._child.stdin.write(content)
            if order == writer.FINISH:
                self._child.stdin.flush()
        except (BrokenPipeError, ValueError):
            self.wait()

    def wait(self) -> None:
        """End the child. Raises if it could not write all that it was given."""
        if self._child.returncode is None:
            self._complaint = self._child.communicate()[1].decode(errors="replace").strip()
        if self._child.returncode:
            raise self._error(self._complaint or "its writer was stopped")

    def _error(self, cause: str) -> Exception:
        return EdgeEmotionError(f"{self.path} cannot be written: {cause}. Choose another path.")

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(EdgeEmotionError):
            self.wait()


class PendingFile(_Pending):
    """One file. Until `save`, whatever is at its path stays as it was."""

    def __init__(self, path: str, inputs: Iterable[str | os.PathLike[str] | None] = ()) -> None:
        """Fails now, and not after the work, if the file cannot be written or is one of the `inputs`."""
        super().__init__(path)
        if any(each and self.is_same(each) for each in inputs):
            raise self._error("it is one of the inputs")
        if os.path.isdir(path) or not os.path.basename(path):
            raise self._error("it is a folder")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise self._error("it is read-only")
        try:
            if not writer.is_stream(path):
                tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
        except OSError as error:
            raise self._error(str(error.strerror)) from None
        self._begun = False
        self._start("file")

    def is_same(self, other: str | os.PathLike[str]) -> bool:
        return os.path.exists(self.path) and os.path.exists(other) and os.path.samefile(other, self.path)

    def write(self, content: str | bytes) -> None:
        """Add a part, for content that is too large to hold."""
        if isinstance(content, str):
            content = content.replace("\0", "").encode(errors="backslashreplace")
        if not self._begun:
            self._begun = True
            self._send(writer.BEGIN)
        self._send(writer.WRITE, content)

    def save(self, content: str | bytes = b"") -> None:
        """Add the last part, and put the file in place."""
        self.write(content)
        self._send(writer.FINISH)
        self.wait()


class PendingFolder(_Pending):
    """A folder that gets one file after another. Between `begin` and `finish` it acts as that file."""

    def __init__(self, path: str) -> None:
        """Makes the folder. Fails now, and not after the work, if it cannot be written."""
        super().__init__(path)
        try:
            os.makedirs(path, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except FileExistsError:
            raise self._error("it is a file, and a folder is needed") from None
        except OSError as error:
            raise self._error(str(error.strerror)) from None
        self._position = 0
        self._size = 0
        self._start("folder")

    def begin(self, name: str) -> None:
        self._position = 0
        self._size = 0
        self._send(writer.BEGIN, os.fsencode(name))

    def write(self, content: bytes) -> int:
        self._send(writer.WRITE, content)
        self._position += len(content)
        self._size = max(self._size, self._position)
        return len(content)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        self._send(writer.SEEK, position=self._position)
        return self._position

    def tell(self) -> int:
        return self._position

    def finish(self) -> None:
        self._send(writer.FINISH)
