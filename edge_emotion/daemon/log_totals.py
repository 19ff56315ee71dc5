"""Keeps a log's hourly totals up to date with its event files. `reports/stored_totals.py` has their format."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timezone
from functools import partial
from itertools import pairwise
from pathlib import Path

from edge_emotion.daemon.log_files import dated_files
from edge_emotion.daemon.log_folder import replace_file
from edge_emotion.errors import InputError
from edge_emotion.reports.erasures import read_erased
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import read_lines, survey
from edge_emotion.reports.log_reader import read_files
from edge_emotion.reports.log_settings import zone_of
from edge_emotion.reports.stored_totals import Entry, encode_entries, read_entries, totals_files

SHORTEST_MONTH_DAYS = 28
MAX_ENTRIES = 200
"""Past this many in a month, those of expired files are merged. A log with little room begins a file every second."""


class TotalsKeeper:
    """Sums up each event file by its device's hours. Its methods raise `OSError` if the totals cannot be stored."""

    def __init__(self, folder: Path, min_visitors: int, days: float, group: int | None = None) -> None:
        self._folder = folder
        self.min_visitors = min_visitors
        self.days = days
        self._group = group

    def keep(self, files: Collection[Path]) -> None:
        """Make sure of the totals of these event files, which are about to be deleted."""
        for _ in self.update(files):
            pass

    def update(self, only: Collection[Path] | None = None) -> Iterator[Path]:
        """Sum up each event file that is new or has changed, and give it once its totals are stored."""
        months = {path: self._month_file(began) for began, path in dated_files(self._folder)}
        entries: dict[str, Entry] = {}
        for month in set(months.values()):
            entries |= self._entries(month)
        files = survey(months, {name for name, entry in entries.items() if entry.demo}, _readable_lines)
        for file in files:
            if file.demo and file.path.name not in entries:
                self._store(months[file.path], file.path, Entry(0, None, True, [], [], []))

        real = [file for file in files if not file.demo and file.size]
        next_files = {file.path: following for file, following in pairwise(real)}

        def is_stale(index: int) -> bool:
            file = real[index]
            entry = entries.get(file.path.name)
            is_current = entry is not None and entry.is_made_from(file, next_files.get(file.path))
            return not is_current and (only is None or file.path in only)

        new_hours = partial(Hours, timezone=zone_of(self._folder), erased=read_erased(self._folder))
        for file, hours in read_files(real, is_stale, new_hours, _readable_lines):
            if file.path.exists():  # Or else it was not read whole, and an earlier entry is the better one.
                following = next_files.get(file.path)
                entry = Entry.of(hours, file.size, following.path.name if following else None, self.min_visitors)
                self._store(months[file.path], file.path, entry)
                yield file.path
        self._expire(in_use=set(months.values()))

    def _month_file(self, began: float) -> Path:
        return self._folder / f"totals-{datetime.fromtimestamp(began, timezone.utc):%Y-%m}.json"

    def _entries(self, month: Path) -> dict[str, Entry]:
        """A file that cannot be used is put aside, never overwritten."""
        with suppress(InputError):
            if (entries := read_entries(month)) is not None:
                return entries
        month.rename(month.with_suffix(f".unread-{month.stat().st_mtime_ns}"))
        return {}

    def _store(self, month: Path, file: Path, entry: Entry) -> None:
        entries = {**self._entries(month), file.name: entry}
        if len(entries) > MAX_ENTRIES:
            gone = [entries.pop(name) for name in list(entries) if not (self._folder / name).exists()]
            if real := [each for each in gone if not each.demo]:
                entries[f"expired-{month.stem}"] = Entry.merged(real)  # Names must differ between the months too.
        replace_file(month, encode_entries(entries), self._group)

    def _expire(self, in_use: set[Path]) -> None:
        """Keep `days` of months whose events are gone. They are counted, not dated, so no clock can empty them."""
        past = [month for month in totals_files(self._folder) if month not in in_use]
        for month in past[: -math.ceil(self.days / SHORTEST_MONTH_DAYS)]:
            month.unlink()


def _readable_lines(file: Path) -> Iterator[bytes]:
    """A bad spot on a memory card ends that file, and must not hold up the totals and the expiry of the others."""
    with suppress(InputError):
        yield from read_lines(file)
