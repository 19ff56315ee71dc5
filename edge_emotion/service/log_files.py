"""The event log's files: whole lines only, bounded in size and in age."""

import os
import re
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

PARTS = 10
"""The log is cut into about this many files, so that dropping the oldest loses a tenth."""
DAY = 86_400
_NAME, _STAMP = re.compile(r"events-(\d{8}T\d{6}\.\d{6})Z\.jsonl"), "%Y%m%dT%H%M%S.%f"


class LogFiles:
    """Times are Unix times, and come as arguments. Files with other names are left alone."""

    def __init__(self, folder: Path, megabytes: float, days: float) -> None:
        self._folder = folder
        self.megabytes, self.days = megabytes, days
        self._open: tuple[Path, int] | None = None
        self._began, self._size = 0.0, 0
        for _, file in self._files()[-1:]:
            with suppress(OSError):
                _cut_torn_line(file)

    def _files(self) -> list[tuple[float, Path]]:
        """Each with the time of its first event, oldest first."""
        found = []
        for file in self._folder.glob("events-*.jsonl"):
            if name := _NAME.fullmatch(file.name):
                with suppress(ValueError):
                    found.append((datetime.strptime(name[1], _STAMP).replace(tzinfo=timezone.utc).timestamp(), file))
        return sorted(found)

    def append(self, line: bytes, now: float) -> None:
        """Raises `OSError` if the line cannot be written whole, and leaves none of it."""
        full = self._size + len(line) > self.megabytes * 1e6 / PARTS
        gone = self._open and not self._open[0].exists()  # Cleared or collected by the operator.
        if full or gone or not 0 <= now - self._began < min(DAY, self.days * DAY / PARTS):
            self.close()
        if self._open is None:
            self.expire(now)
            file = self._folder / f"events-{datetime.fromtimestamp(now, timezone.utc):{_STAMP}}Z.jsonl"
            descriptor = os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            self._open, self._began, self._size = (file, descriptor), now, os.fstat(descriptor).st_size
        try:
            written = 0
            while written < len(line):
                written += os.write(self._open[1], line[written:])
        except OSError:
            os.ftruncate(self._open[1], self._size)
            raise
        self._size += len(line)

    def expire(self, now: float) -> None:
        """Delete each file whose first event is too old, then the oldest until the current one has room to fill."""
        room = self.megabytes * 1e6 * (1 - 1 / PARTS)
        for began, file in reversed(self._files()):
            with suppress(OSError):
                if not self._open or file != self._open[0]:
                    room -= file.stat().st_size
                if room < 0 or now - began > self.days * DAY:
                    file.unlink()
        if self._open and not self._open[0].exists():
            self.close()

    def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            with suppress(OSError):
                os.fsync(opened[1])
                if not self._size:
                    opened[0].unlink()
            os.close(opened[1])


def _cut_torn_line(file: Path) -> None:
    """A power cut can leave half a line, or zeros, at the end."""
    with file.open("r+b") as opened:
        end = opened.seek(0, os.SEEK_END)
        while end:
            start = opened.seek(max(end - 65536, 0))
            end = start + opened.read(end - start).rfind(b"\n") + 1
            if end > start:
                break
        opened.truncate(end)
