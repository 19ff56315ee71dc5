"""The event log's files: whole lines, within a size and an age, whatever the clock does."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from edge_emotion.daemon.permissions import share_with_group

PARTS = 10
"""The log is cut into about this many files, so that dropping the oldest loses a tenth."""
DAY = 86_400
PLAIN_GAP_SECONDS = 2 * DAY
"""Files begin at least daily, so a gap of up to this between two is no more than a night or a day off."""
DOUBT_SECONDS = DAY
"""A step forward of the clock is believed once it has held for this long."""
SESSION_SECONDS = DAY / 4
"""A daemon that is started only now and then is taken to run for this long each time."""
MAX_GAP_SECONDS = 180 * DAY
"""A device may be switched off for a season. A longer gap between two files is taken for a wrong clock."""
_NAME = re.compile(r"events-(\d{8}T\d{6}\.\d{6})Z\.jsonl")
_STAMP = "%Y%m%dT%H%M%S.%f"


def file_name(began: float) -> str:
    return f"events-{datetime.fromtimestamp(began, timezone.utc):{_STAMP}}Z.jsonl"


def is_file_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def dated_files(folder: Path) -> list[tuple[float, Path]]:
    """The files that the daemon wrote, each with the time of its first event, oldest first."""
    found = []
    for file in folder.glob("events-*.jsonl"):
        if name := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                found.append((datetime.strptime(name[1], _STAMP).replace(tzinfo=timezone.utc).timestamp(), file))
    return sorted(found)


class LogFiles:
    """Appends to the newest file and deletes the oldest. Files with other names are left alone.

    Times are Unix times, and come as arguments. With a `group`, its members may read the files. `keep_totals` is
    given the files that are about to be deleted. If it raises `OSError`, they stay.
    """

    def __init__(
        self,
        folder: Path,
        megabytes: float,
        days: float,
        group: int | None = None,
        keep_totals: Callable[[list[Path]], None] = lambda files: None,
    ) -> None:
        self._folder = folder
        self.megabytes = megabytes
        self.days = days
        self._group = group
        self._keep_totals = keep_totals
        self._path: Path | None = None
        """The file that is open."""
        self._descriptor = -1
        self._began = 0.0
        self._size = 0
        self._future_since: dict[Path, float] = {}
        """For each file that is dated after the present, when it was first seen so, by `time.monotonic()`."""
        # Every file, as the last one written is not the newest by name if the clock was once ahead.
        for _, file in dated_files(folder):
            with suppress(OSError):
                _cut_torn_line(file)
                self._share(file)

    def _share(self, file: Path) -> None:
        if self._group is not None:
            share_with_group(file, self._group, 0o640)

    def append(self, line: bytes, now: float, as_first_line: Callable[[], bytes] | None = None) -> None:
        """Raises `OSError` if the line cannot be written whole, and leaves none of it.

        `as_first_line` gives what to write in its place if it begins a file.
        """
        full = self._size + len(line) > self.megabytes * 1e6 / PARTS
        if full or not self._is_as_written() or not 0 <= now - self._began < min(DAY, self.days * DAY / PARTS):
            self.close()
        if self._path is None:
            self._make_room()
            self._open(now)
        if as_first_line and not self._size:
            line = as_first_line()
        try:
            written = 0
            while written < len(line):
                written += os.write(self._descriptor, line[written:])
        except OSError:
            os.ftruncate(self._descriptor, self._size)
            raise
        self._size += len(line)

    def _is_as_written(self) -> bool:
        """Whether the open file is still under its name, unchanged. An operator may move, replace or edit it."""
        if self._path is None:
            return False
        try:
            named = self._path.stat()
        except OSError:
            return False
        return os.path.samestat(named, os.fstat(self._descriptor)) and named.st_size == self._size

    def _open(self, now: float) -> None:
        path = self._folder / file_name(now)
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._path = path
        self._began = now
        self._size = os.fstat(self._descriptor).st_size
        with suppress(OSError):  # A FAT memory card has no owners.
            self._share(path)

    def expire(self, now: float) -> None:
        """Delete each file whose first event is too old, then the oldest until the current one has room to fill."""
        self._delete([file for file, age in self._ages(now).items() if age > self.days * DAY])
        self._make_room()
        if not self._is_as_written():
            self.close()

    def _ages(self, now: float) -> dict[Path, float]:
        """Each file's age in seconds, not counting a gap that a wrong clock may explain.

        At a start, a clock that is weeks ahead looks just like a device that was off for weeks. So a long gap counts
        only once the log has gone on for a day after it.
        """
        files = dated_files(self._folder)
        # A file from the future is at least as old as the time for which it has been watched.
        watching = time.monotonic()
        self._future_since = {file: self._future_since.get(file, watching) for began, file in files if began > now}
        ages = {file: watching - since for file, since in self._future_since.items()}
        age = 0.0
        held = 0.0
        later = now
        for began, file in reversed(files):
            if began > now:
                continue
            gap = later - began
            is_plain = gap <= PLAIN_GAP_SECONDS
            if is_plain or (held >= DOUBT_SECONDS and gap <= MAX_GAP_SECONDS):
                age += gap
            held += gap if is_plain else SESSION_SECONDS
            ages[file] = age
            later = began
        return ages

    def _make_room(self) -> None:
        room = self.megabytes * 1e6 * (1 - 1 / PARTS)
        surplus = []
        for _, file in reversed(dated_files(self._folder)):
            if file != self._path:
                with suppress(OSError):
                    room -= file.stat().st_size
                    if room < 0:
                        surplus.append(file)
        self._delete(surplus)

    def _delete(self, files: list[Path]) -> None:
        if not files:
            return
        try:
            self._keep_totals(files)
        except OSError:
            return
        for file in files:
            with suppress(OSError):
                file.unlink()

    def close(self) -> None:
        """End the open file, if there is one. The next line begins another."""
        if self._path is None:
            return
        with suppress(OSError):
            os.fsync(self._descriptor)
            if not self._size and self._is_as_written():
                self._path.unlink()
        self._path = None
        os.close(self._descriptor)


def _cut_torn_line(file: Path) -> None:
    """A power cut can leave half a line, or zeros, at the end."""
    with file.open("r+b") as opened:
        size = end = opened.seek(0, os.SEEK_END)
        while end:
            start = opened.seek(max(end - 4096, 0))
            end = start + opened.read(end - start).rfind(b"\n") + 1
            if end > start:
                break
        if end < size:
            opened.truncate(end)
