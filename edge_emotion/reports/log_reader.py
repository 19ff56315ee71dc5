"""Reads the files of an event log into the totals of each hour."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge_emotion.events import LABELS, left_happier
from edge_emotion.migrations.event_log import Line, RunUpgrade
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import DAMAGE, MAX_SECONDS, EventFile, parse_line, read_lines
from edge_emotion.reports.totals import NO_SHARES
from edge_emotion.reports.uptime import Uptime

MAX_COUNT = 10_000_000
"""Of visitors in one aggregate, or of lost events. A line that says more is damaged."""
MAX_INTERRUPTED = 64
"""Far more visits than can wait to be continued at once."""

_SUMMED_UP_BY_VISIT = re.compile(
    rb'\{"schema": 1, "type": "(?:(?:enter|change|leave|attention|gesture|sound|mood)", [^{]*|reading", .*)"\}'
)
"""A whole line that tells nothing that a `visit` does not. Most of a log is such, and is passed over unparsed."""


def read_files(
    files: Sequence[EventFile],
    wanted: Callable[[int], bool],
    new_hours: Callable[[], Hours],
    read: Callable[[Path], Iterable[bytes]] = read_lines,
) -> Iterator[tuple[EventFile, Hours]]:
    """What each file says, for those whose index is `wanted`. The parts add up to the whole log.

    A file's part includes the running time up to the first line of the next, since the earlier file expires first.
    The file before a wanted one is read too, for the state that the daemon was in.
    """
    reader = None
    for index, file in enumerate(files):
        is_last = index + 1 == len(files)
        is_wanted = wanted(index)
        if not is_wanted and (is_last or not wanted(index + 1)):
            reader = None
            continue
        hours = new_hours()
        reader = reader or _LogReader(hours)
        reader.read(read(file.path), hours, None if is_last else files[index + 1].first_line)
        if is_wanted:
            yield file, hours


@dataclass(slots=True)
class _Stay:
    """One visitor, over all the `visit` events of their stay. `arrived` is Unix time."""

    arrived: float
    seconds: float
    shares: list[float] | None
    first_valence: float | None
    last_valence: float | None

    def extend(self, later: "_Stay") -> None:
        if self.shares and later.shares:
            weight = later.seconds / (self.seconds + later.seconds) if later.seconds else 0.0
            self.shares = [old + weight * (new - old) for old, new in zip(self.shares, later.shares, strict=True)]
        self.shares = self.shares or later.shares
        self.seconds += later.seconds
        if self.first_valence is None:
            self.first_valence = later.first_valence
        if later.last_valence is not None:
            self.last_valence = later.last_valence


class _LogReader:
    """Reads files one after the other. It reads both privacy modes, also in turns in one folder."""

    def __init__(self, hours: Hours) -> None:
        self._hours = hours
        self._uptime = Uptime(hours)
        self._run = RunUpgrade()
        self._interrupted: dict[str, _Stay] = {}
        """The visits that a later one may continue, by their id."""

    def read(self, lines: Iterable[bytes], hours: Hours, next_line: Line | None) -> None:
        self._hours = self._uptime.hours = hours
        for line in lines:
            if self._run.writes_visits and _SUMMED_UP_BY_VISIT.fullmatch(line):
                continue
            try:
                event, moment = parse_line(line)
                self._take_clocks(event, moment)
                for upgraded in self._run.upgrade(event, moment):
                    self._take(*upgraded)
            except DAMAGE:
                hours.skipped_lines += bool(line.strip())
        self._count_waiting_visits()
        if next_line:
            self._take_clocks(*next_line)
        self._uptime.flush()

    def _take_clocks(self, event: dict[str, Any], moment: float) -> None:
        if self._uptime.advance(event, moment):
            self._count_waiting_visits()
            self._run = RunUpgrade()

    def _count_waiting_visits(self) -> None:
        for rebuilt in self._run.flush():
            self._take(*rebuilt)
        while self._interrupted:
            self._count(self._interrupted.popitem()[1])

    def _take(self, event: dict[str, Any], moment: float) -> None:
        kind = event["type"]
        if kind == "visit":
            self._take_visit(event, moment)
        elif kind == "status":
            self._uptime.take_status(event)
        elif kind == "aggregate":
            self._take_aggregate(event, moment)
        if "lost" in event and (totals := self._hours.at(moment)):
            totals.lost_events += int(_within(event["lost"], 0, MAX_COUNT))

    def _take_visit(self, event: dict[str, Any], moment: float) -> None:
        stay = _Stay(
            moment - _within(event["time"] - event["start"], -1, MAX_SECONDS),
            _within(event["seconds"], 0, MAX_SECONDS),
            _shares(event["shares"]),
            _within_or_none(event["first_valence"], -1, 1),
            _within_or_none(event["last_valence"], -1, 1),
        )
        if event.get("continues"):
            if not (earlier := self._interrupted.pop(event["continues"], None)):
                return  # Its first part is counted with another file.
            earlier.extend(stay)
            stay = earlier
        elif not event["counted"]:
            if totals := self._hours.at(stay.arrived):
                totals.voices_only += 1
            return
        elif "rebuilt" in event and (totals := self._hours.at(stay.arrived)):
            totals.rebuilt += 1
        if not event.get("interrupted") or event["id"] in self._interrupted:
            self._count(stay)
            return
        self._interrupted[event["id"]] = stay
        if len(self._interrupted) > MAX_INTERRUPTED:
            self._count(self._interrupted.pop(next(iter(self._interrupted))))

    def _count(self, stay: _Stay) -> None:
        """A visit belongs to the hour of its arrival."""
        if totals := self._hours.at(stay.arrived):
            first = stay.first_valence
            last = stay.last_valence
            happier = None if first is None or last is None else left_happier(first, last)
            totals.add(1, stay.seconds, stay.shares, happier)

    def _take_aggregate(self, event: dict[str, Any], moment: float) -> None:
        """A bucket belongs to the hour of its middle."""
        length = _within(event["time"] - event["start"], 0, MAX_SECONDS)
        visitors = _within_or_none(event["visitors"], 0, MAX_COUNT)
        seconds = _within_or_none(event.get("median_seconds"), 0, MAX_SECONDS)
        happier = _within_or_none(event.get("happier_share"), 0, 1)
        shares = _shares(event["shares"])
        self._uptime.aggregating = True
        self._hours.covered.append((moment - length, moment))
        if totals := self._hours.at(moment - length / 2):
            totals.aggregated = True
            totals.held_back += visitors is None
            totals.add(int(visitors or 0), seconds, shares, happier)


def _within(value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise ValueError
    return value


def _within_or_none(value: float | None, low: float, high: float) -> float | None:
    return None if value is None else _within(value, low, high)


def _shares(shares: dict[str, float] | None) -> list[float] | None:
    if shares is None:
        return None
    values = list(map(shares.get, LABELS, NO_SHARES))
    if not (min(values) >= 0 and sum(values) < 1.1):
        raise ValueError
    return values
