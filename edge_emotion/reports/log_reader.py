"""Reads the lines of an event log into the totals of each hour."""

import re
from collections.abc import Iterable
from typing import Any

from edge_emotion.events import LABELS, left_happier
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import DAMAGE, MAX_SECONDS, parse_line
from edge_emotion.reports.old_visits import OldVisit, OldVisits
from edge_emotion.reports.uptime import Uptime

MAX_VISITORS = 10_000_000
"""In one aggregate. A line that says more is damaged."""
DOUBT_SECONDS = 300.0
"""A daemon that writes `visit` events logs an `uptime` status more often than this."""

_SUMMED_UP_BY_VISIT = re.compile(
    rb'\{"schema": 1, "type": "(?:enter|change|leave|attention|gesture|sound|mood)", [^{]*"\}'
)
"""A whole line that tells nothing that a `visit` does not. Most of a log is such, and is passed over unparsed."""
_NO_SHARES = (0.0,) * len(LABELS)


class LogReader:
    """It reads both privacy modes, and logs with and without `visit` events, also in turns in one folder."""

    def __init__(self, hours: Hours) -> None:
        self.skipped_lines = 0
        self.voices_only = 0
        self.old_visits = 0
        self.aggregates = 0
        self.longest_bucket = 0.0
        self._hours = hours
        self._uptime = Uptime(hours)
        self._rebuilder: OldVisits | None = OldVisits()
        """None once this run of the daemon is known to write `visit` events."""
        self._rebuilt: list[OldVisit] = []
        """Visits rebuilt since `_rebuilt_time`. They are dropped if the run proves to write `visit` events."""
        self._rebuilt_time = 0.0
        self._face_seen = False

    def read(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            if self._rebuilder is None and _SUMMED_UP_BY_VISIT.fullmatch(line):
                continue
            try:
                self._take(*parse_line(line))
            except DAMAGE:
                self.skipped_lines += bool(line.strip())

    def finish(self) -> None:
        self._count_rebuilt()
        self._uptime.flush()

    def _take(self, event: dict[str, Any], moment: float) -> None:
        kind = event["type"]
        restarted = self._uptime.advance(event, moment)
        if self._rebuilt and (restarted or event["time"] > self._rebuilt_time + DOUBT_SECONDS):
            self._count_rebuilt()
        if restarted:
            self._rebuilder = OldVisits()
            self._face_seen = False
        if kind == "visit":
            self._take_visit(event, moment)
            self._stop_rebuilding()
        elif kind == "status":
            self._uptime.take_status(event["source"], event["state"])
            if event["source"] == "uptime":
                self._stop_rebuilding()
        elif kind == "aggregate":
            self._take_aggregate(event, moment)
        elif self._rebuilder and (visit := self._rebuilder.take(event, moment)):
            if not self._rebuilt:
                self._rebuilt_time = event["time"]
            self._rebuilt.append(visit)

    def _stop_rebuilding(self) -> None:
        self._rebuilder = None
        self._rebuilt.clear()

    def _take_visit(self, event: dict[str, Any], moment: float) -> None:
        """A visit belongs to the hour of its arrival."""
        seconds = _within(event["seconds"], 0, MAX_SECONDS)
        shares = _shares(event["shares"])
        first = event["first_valence"]
        last = event["last_valence"]
        happier = None if first is None or last is None else left_happier(first, last)
        camera_works = self._uptime.camera == "ok" if self._uptime.camera else self._face_seen
        counted = event.get("counted", event["seen"] or not camera_works)
        self._face_seen = self._face_seen or event["seen"]
        if totals := self._hours.at(moment - _within(event["time"] - event["start"], -1, MAX_SECONDS)):
            if counted:
                totals.add(1, seconds, shares, happier)
            else:
                self.voices_only += 1

    def _take_aggregate(self, event: dict[str, Any], moment: float) -> None:
        """A bucket belongs to the hour of its middle."""
        length = _within(event["time"] - event["start"], 0, MAX_SECONDS)
        visitors = event["visitors"]
        seconds = event.get("median_seconds")
        happier = event.get("happier_share")
        figures = (
            0 if visitors is None else int(_within(visitors, 0, MAX_VISITORS)),
            None if seconds is None else _within(seconds, 0, MAX_SECONDS),
            _shares(event["shares"]),
            None if happier is None else _within(happier, 0, 1),
        )
        self.longest_bucket = max(self.longest_bucket, length)
        if totals := self._hours.at(moment - length / 2):
            self.aggregates += 1
            totals.held_back += visitors is None
            totals.add(*figures)

    def _count_rebuilt(self) -> None:
        for visit in self._rebuilt:
            if totals := self._hours.at(visit.arrived):
                self.old_visits += 1
                totals.add(1, visit.seconds, visit.shares, None)
        self._rebuilt.clear()


def _within(value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise ValueError
    return value


def _shares(shares: dict[str, float] | None) -> list[float] | None:
    if shares is None:
        return None
    values = list(map(shares.get, LABELS, _NO_SHARES))
    if not (min(values) >= 0 and sum(values) < 1.1):
        raise ValueError
    return values
