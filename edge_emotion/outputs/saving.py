"""Save a command's outputs. Every command that writes a file does it here, under the rule of `check_replaceable`.

The command's process is locked against writing files, so a child that starts before the lock writes them.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.outputs import writer
from edge_emotion.outputs.kinds import Kind

Self = TypeVar("Self", bound="_Pending")


def check_replaceable(path: str, kind: Kind, overwrite: bool) -> None:
    """An output may replace only an earlier output of its own kind, unless `overwrite` is given.

    An empty file, a pipe and a terminal hold nothing that could be lost.
    """
    if overwrite or not os.path.exists(path):
        return
    holds_data = os.path.getsize(path) > 0 if os.path.isfile(path) else Path(path).is_block_device()
    if holds_data and not kind.describes(path):
        raise EdgeEmotionError(
            f"{path} is already there, and is not an earlier {kind.name}, so it was left as it is. Name another"
            " file for the output. Only if this one may be lost, give --overwrite."
        )


def check_distinct(paths: Mapping[str, str | None]) -> None:
    """Refuse two flags that name the same output."""
    flags: dict[str, str] = {}
    for flag, path in paths.items():
        if path and flags.setdefault(os.path.realpath(path), flag) != flag:
            raise SettingsError(f"{flags[os.path.realpath(path)]} and {flag} both name {path}. Give each its own.")


def encoded(text: str) -> bytes:
    """UTF-8, even if the text holds a file's name that is not."""
    return text.replace("\0", "").encode(errors="backslashreplace")


class _Pending:
    """The parent's side of one `writer` process."""

    def __init__(self, path: str) -> None:
        self.path = path

    def _start(self, kind: str) -> None:
        command = [sys.executable, "-I", "-S", writer.__file__, kind, self.path]
        output = subprocess.PIPE if kind == "folder" else None  # One file may be standard output itself.
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.PIPE, start_new_session=True
        )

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

    def __init__(
        self, path: str, kind: Kind, inputs: Iterable[str | os.PathLike[str] | None] = (), overwrite: bool = False
    ) -> None:
        """Fails now, and not after the work, if the file may not be written. None of the `inputs` ever may."""
        super().__init__(path)
        if any(each and self.is_same(each) for each in inputs):
            raise self._error("it is one of the inputs")
        if os.path.isdir(path) or not os.path.basename(path):
            raise self._error("it is a folder")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise self._error("it is read-only")
        folder = os.path.dirname(os.path.realpath(path))
        try:
            if not writer.is_stream(path):
                tempfile.TemporaryFile(dir=folder).close()
        except FileNotFoundError:
            raise self._error(f"there is no folder {folder}") from None
        except OSError as error:
            raise self._error(str(error.strerror)) from None
        check_replaceable(path, kind, overwrite)
        self._kind = kind
        self._overwrite = overwrite
        self._begun = False
        self._start("file")

    def is_same(self, other: str | os.PathLike[str]) -> bool:
        return os.path.exists(self.path) and os.path.exists(other) and os.path.samefile(other, self.path)

    def write(self, content: str | bytes) -> None:
        """Add a part, for content that is too large to hold."""
        if isinstance(content, str):
            content = encoded(content)
        if not self._begun:
            self._begun = True
            self._send(writer.BEGIN)
        self._send(writer.WRITE, content)

    def save(self, content: str | bytes = b"") -> None:
        """Add the last part, and put the file in place."""
        check_replaceable(self.path, self._kind, self._overwrite)  # A file may have come during the work.
        self.write(content)
        self._send(writer.FINISH)
        self.wait()


class PendingFolder(_Pending):
    """A folder that gets one file after another. Between `begin` and `finish` it acts as that file."""

    def __init__(self, path: str, overwrite: bool = False) -> None:
        """Makes the folder. Fails now, and not after the work, if it cannot be written."""
        super().__init__(path)
        try:
            os.makedirs(path, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except FileExistsError:
            raise self._error("it is a file, and a folder is needed") from None
        except OSError as error:
            raise self._error(str(error.strerror)) from None
        self._overwrite = overwrite
        self._position = 0
        self._size = 0
        self._start("folder")

    def check(self, name: str, kind: Kind) -> None:
        """Fails if the file of this name may not be replaced. Call it for each file before the work starts."""
        check_replaceable(os.path.join(self.path, name), kind, self._overwrite)

    def begin(self, name: str, kind: Kind) -> None:
        self.check(name, kind)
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
        """Put the file in place, and wait until it is there."""
        assert self._child.stdout
        self._send(writer.FINISH)
        if self._child.stdout.read(len(writer.DONE)) != writer.DONE:
            self.wait()
