"""The command's standard streams: closed ones are made safe, and a service never waits for its standard error."""

import io
import os
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any

MAX_WAITING_WRITES = 200
FLUSH_SECONDS = 0.2


def reopen_closed_streams() -> None:
    """Put the null device in the place of each closed stream, or the next file to be opened would take that place.

    Standard output is opened for reading, so that results which go nowhere are an error.
    """
    streams = (("stdin", "r", os.O_RDONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY))
    for name, mode, flags in streams:
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, flags)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, open(descriptor, mode, errors="backslashreplace"))  # noqa: SIM115


def unblock_standard_error() -> None:
    writer = BackgroundWriter(sys.stderr.fileno())
    sys.stderr = io.TextIOWrapper(writer, sys.stderr.encoding, "backslashreplace", line_buffering=True)


class BackgroundWriter(io.RawIOBase):
    """Writes to a descriptor from a thread. While nobody reads the other end, only the newest writes are kept."""

    name = "<stderr>"

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._waiting: deque[bytes] = deque(maxlen=MAX_WAITING_WRITES)
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._idle = True
        self._stalled = False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError("Only bytes can be written.")
        if not data:
            return 0
        with self._changed:
            self._waiting.append(bytes(data))
            self._idle = False
            self._changed.notify_all()
            # Not before it is needed: an older Landlock does not bind a thread that began before the lock-down.
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="StandardError", daemon=True)
                self._thread.start()
        return len(data)

    def flush(self) -> None:
        """Wait briefly, so that last words are not lost at the exit. A reader that has stalled is not waited for."""
        if self._idle or self._stalled or sys.is_finalizing():
            return
        with self._changed:
            self._stalled = not self._changed.wait_for(lambda: self._idle, FLUSH_SECONDS)

    def _run(self) -> None:
        while True:
            with self._changed:
                if not self._waiting:
                    self._idle = True
                    self._stalled = False
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: self._waiting)
                data = self._waiting.popleft()
            with suppress(OSError):  # A full disk or a closed terminal is no reason to stop.
                while data:
                    data = data[os.write(self._descriptor, data) :]
