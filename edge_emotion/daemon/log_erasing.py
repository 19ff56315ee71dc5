"""Removes a stretch of time from a log's events and from its hourly totals."""

import stat
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from edge_emotion.daemon.log_folder import locked, replace_file
from edge_emotion.reports import erasures
from edge_emotion.reports.log_files import DAMAGE, log_files, parse_line
from edge_emotion.reports.stored_totals import Entry, encode_entries, read_entries, totals_files
from edge_emotion.reports.stretches import Stretch, without

HOUR = 3600


class Erasure:
    """What would go from one log between two Unix times. Making one changes nothing. Raises `OSError`."""

    def __init__(self, folder: Path, since: float, until: float) -> None:
        self.folder = folder
        self.stretch = (since, until)
        self.events = 0
        self.visits = 0
        self.hours: set[Stretch] = set()
        """Those that go from the totals of expired events. An hour cannot be split, so each goes whole."""
        self.unreadable = sorted(folder.glob("totals-*.unread-*"))
        """Totals that cannot be read, and so may still tell of the stretch."""
        self._event_files = [file for file in log_files(folder) if self._count_events(file)]
        self._totals_files: dict[Path, dict[str, Entry]] = {}
        for file in totals_files(folder):
            if (entries := read_entries(file)) is None:
                self.unreadable.append(file)
            elif (kept := dict(self._kept_entries(entries))) != entries:
                self._totals_files[file] = kept

    @property
    def is_empty(self) -> bool:
        return not (self._event_files or self._totals_files)

    def carry_out(self) -> "Erasure":
        """Erase what the log holds by now, and return that. If it is cut short, doing it again finishes the work."""
        with locked(self.folder):
            current = Erasure(self.folder, *self.stretch)
            current._write()
        return current

    def _judged_lines(self, file: Path) -> Iterator[tuple[bytes, dict[str, Any], bool]]:
        """Each line, its event, and whether it goes. A damaged line has no time, and goes with the one before it."""
        goes = False
        with file.open("rb") as lines:
            for line in lines:
                try:
                    event, moment = parse_line(line)
                    goes = erasures.is_erased(event, moment, [self.stretch])
                except DAMAGE:
                    event = {}
                yield line, event, goes

    def _count_events(self, file: Path) -> int:
        before = self.events
        for _, event, goes in self._judged_lines(file):
            if goes:
                self.events += 1
                self.visits += _visitors(event)
        return self.events - before

    def _kept_entries(self, entries: dict[str, Entry]) -> Iterator[tuple[str, Entry]]:
        """The entry of an event file that changes is left out. It is made again before that file expires."""
        for name, entry in entries.items():
            file = self.folder / name
            if entry.demo or (file.exists() and file not in self._event_files):
                yield name, entry
            elif not file.exists():
                yield name, self._cut(entry)

    def _cut(self, entry: Entry) -> Entry:
        since, until = self.stretch
        gone = [row for row in entry.hours if since - HOUR < row[0] < until]
        hours = [(row[0], row[0] + HOUR) for row in gone]
        self.hours.update(hours)
        self.visits += int(sum(row[1] for row in gone))
        if not gone:
            return entry
        kept = [row for row in entry.hours if row not in gone]
        return replace(entry, hours=kept, running=without(entry.running, hours), covered=without(entry.covered, hours))

    def _write(self) -> None:
        if self.is_empty:
            return
        since, until = self.stretch
        record = [*erasures.read_erased(self.folder), *self.hours]
        if since < (end := min(until, time.time())):  # What is yet to come is logged as usual.
            record.append((since, end))
        model = next(iter([*self._event_files, *self._totals_files]))
        _replace(self.folder / erasures.NAME, [erasures.encode_erased(record)], like=model)
        for file, entries in self._totals_files.items():
            _replace(file, [encode_entries(entries)], like=file)
        for file in self._event_files:
            _replace(file, (line for line, _, goes in self._judged_lines(file) if not goes), like=file)
            if not file.stat().st_size:
                file.unlink()


def _visitors(event: dict[str, Any]) -> int:
    if event.get("type") == "visit":
        return bool(event.get("counted", True))
    visitors = event.get("visitors")
    return visitors if isinstance(visitors, int) else 0


def _replace(file: Path, content: Iterable[bytes], like: Path) -> None:
    """The owner and the readers stay the same, or a log that root has erased from would be closed to the daemon."""
    status = like.stat()
    replace_file(file, content, status.st_gid if status.st_mode & stat.S_IRGRP else None, status.st_uid)
