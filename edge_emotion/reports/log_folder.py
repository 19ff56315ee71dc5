"""Adds up one log: from its events where they are still there, and from its stored totals where they have expired."""

import math
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from itertools import zip_longest
from pathlib import Path

from edge_emotion.reports.erasures import read_erased
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import EventFile, log_files, survey
from edge_emotion.reports.log_reader import read_files
from edge_emotion.reports.stored_totals import Entry, read_entries, totals_files
from edge_emotion.reports.stretches import Stretch, joined
from edge_emotion.reports.totals import Totals

LATE_VISIT_SECONDS = 86_400
"""A visit is logged only as it ends, so files are read until this long after the range."""
LATE_BUCKET_SECONDS = 7 * 86_400
"""The same for an aggregate. No bucket is longer."""


class LogTotals:
    """The hours of one log between two Unix times. Raises `InputError` if the log cannot be read.

    With `min_visitors`, no hour tells more than privacy mode `aggregate` would have. With `prefer_totals`, a range
    that needs the stored totals for some files takes them for all, which is far quicker than reading events.
    """

    def __init__(
        self,
        log: Path,
        since: float | None = None,
        until: float | None = None,
        timezone: tzinfo | None = None,
        min_visitors: int | None = None,
        prefer_totals: bool = False,
    ) -> None:
        self.hours = Hours(since, until, timezone, read_erased(log))
        self.visits_from_totals = 0
        self.single_visits = False
        """Whether any figure rests on what the log says of single people."""
        self.damaged_totals: list[str] = []
        self._min_visitors = min_visitors

        paths = log_files(log)
        entries = self._stored_entries(log)
        files = survey(paths, {name for name, entry in entries.items() if entry.demo})
        real_entries = {name: entry for name, entry in entries.items() if not entry.demo}
        real_files = [file for file in files if not file.demo and file.size]
        self.is_real = is_real = bool(real_files or real_entries)
        demos = [file for file in files if file.demo]
        has_demo = any(self._in_range(files, index, 0) for index, file in enumerate(files) if file.demo)
        self.demo_left_out = is_real and has_demo
        self.demo_only = not is_real and has_demo

        summed_up = self._summed_up(real_files, real_entries) if prefer_totals else set()
        for file in self._add_events(real_files if is_real else demos, summed_up):
            real_entries.pop(file.path.name, None)
        for entry in real_entries.values():
            self._add_entry(entry)
        self.hours.running = joined(self.hours.running)
        self.hours.covered = joined(self.hours.covered)

    def _stored_entries(self, log: Path) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        for file in totals_files(log):
            if (found := read_entries(file)) is None:
                self.damaged_totals.append(file.name)
            entries |= found or {}
        return entries

    def _summed_up(self, files: list[EventFile], entries: dict[str, Entry]) -> set[str]:
        """The names of the files whose entries are up to date, if the range reaches events that have expired."""
        expired = entries.keys() - {file.path.name for file in files}
        if not any(any(entries[name].totals(self.hours.since, self.hours.until)) for name in expired):
            return set()
        return {
            file.path.name
            for file, following in zip_longest(files, files[1:])
            if file.path.name in entries and entries[file.path.name].is_made_from(file, following)
        }

    def _in_range(self, files: list[EventFile], index: int, margin: float) -> bool:
        """Whether a file may tell of the range, by when it and the next one began."""
        if not (first := files[index].first_line):
            return True
        following = files[index + 1].first_line if index + 1 < len(files) else None
        end = following[1] if following and following[1] >= first[1] else math.inf
        return end >= self.hours.since and first[1] < self.hours.until + margin

    def _add_events(self, files: list[EventFile], summed_up: set[str]) -> Iterator[EventFile]:
        """Add the files that tell of the range, and give each. One that expires meanwhile is left to its entry."""
        margin = LATE_VISIT_SECONDS

        def wanted(index: int) -> bool:
            return files[index].path.name not in summed_up and self._in_range(files, index, margin)

        for file, part in read_files(files, wanted, self.hours.blank):
            if not file.path.exists():
                continue
            if any(totals.aggregated for totals in part.totals.values()):
                margin = LATE_BUCKET_SECONDS
            self.hours.skipped_lines += part.skipped_lines
            for hour, totals in part.totals.items():
                self.hours.totals[hour].merge(self._shown(totals))
            self._add_stretches(part.running, part.covered)
            yield file

    def _add_entry(self, entry: Entry) -> None:
        for middle, totals in entry.totals(self.hours.since, self.hours.until):
            if hour := self.hours.at(middle):
                shown = self._shown(totals)
                self.visits_from_totals += shown.visits
                hour.merge(shown)
        self._add_stretches(entry.running, entry.covered)

    def _shown(self, totals: Totals) -> Totals:
        if self._min_visitors:
            return totals.as_aggregate(self._min_visitors)
        self.single_visits |= totals.visits > 0 and not totals.aggregated
        return totals

    def _add_stretches(self, running: Iterable[Stretch], covered: Iterable[Stretch]) -> None:
        self.hours.running += running
        self.hours.covered += covered
