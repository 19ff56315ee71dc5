"""One device's part in a report: its log summed up by the day, and the times of which it says nothing."""

import math
import time
from collections import defaultdict
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path

from edge_emotion.reports.local_time import day_start, monday_of, parse_range
from edge_emotion.reports.log_files import LAST_MOMENT
from edge_emotion.reports.log_folder import LogTotals
from edge_emotion.reports.log_settings import read_device
from edge_emotion.reports.stretches import Stretch, joined, uncovered
from edge_emotion.reports.totals import Totals
from edge_emotion.reports.uptime import HEARTBEAT_SECONDS

ALIVE_SECONDS = 1.25 * HEARTBEAT_SECONDS
"""A daemon whose last line is no older than this may well be running still."""
BLIND_SECONDS = 3600
"""A day is blind if the camera did not work for this long, or for half of the time that the daemon ran."""
WEEK = timedelta(days=7)


class DeviceLog:
    """The arguments are those of `LogTotals`. Raises `InputError` if the log cannot be read."""

    def __init__(
        self,
        folder: Path,
        since: float | None,
        until: float | None,
        zone: tzinfo | None,
        min_visitors: int | None = None,
        prefer_totals: bool = False,
    ) -> None:
        self.folder = folder
        self.device = read_device(folder)
        self.name = self.device.name if self.device else folder.resolve().name
        self.site = self.device.site if self.device else None
        self.zone = zone
        self._since = since
        self._until = until
        self._now = time.time()
        self.log = LogTotals(folder, since, until, zone, min_visitors, prefer_totals)
        self._running = joined(self.log.hours.running)
        self.days = _by_day(self.log)
        self.whole = Totals.sum(self.days.values())
        self.hours_of_day: defaultdict[int, Totals] = defaultdict(Totals)
        for hour, totals in self.log.hours.totals.items():
            self.hours_of_day[hour.hour].merge(totals)
        self.earlier_days: dict[date, Totals] = {}
        """The week before a range of a week or more, to compare its first week with."""
        if since is not None and self.days and (until or self._now) - since > 6 * 86_400:
            first = self._day(max(since, 0.0))
            earlier = (day_start(monday_of(first) - WEEK, zone), day_start(first, zone))
            self.earlier_days = _by_day(LogTotals(folder, *earlier, zone, min_visitors))

    @property
    def last_seen(self) -> float | None:
        """When the daemon last ran, up to the end of the range."""
        until = self.log.hours.until
        return max((min(end, until) for start, end in self._running if start < until), default=None)

    def extent(self, others_end: float = -math.inf) -> Stretch | None:
        """The report's range. It begins with the log unless told otherwise, and one with only a start ends with today.

        With no end given, it lasts until `others_end` at least, so that a device that fell silent shows.
        """
        start = min((each for each, _ in self._running), default=math.inf)
        end = max([others_end, *(each for _, each in self._running)])
        if self._since is not None:
            start = self.log.hours.since
            end = max(end, parse_range(None, "today", self.zone)[1] or end)
        end = min(end if self._until is None else self._until, LAST_MOMENT)
        return (start, end) if start <= end else None

    def gaps(self, start: float, end: float) -> list[Stretch]:
        """The future is no gap. Nor is the time that a running daemon has yet to log, such as its current bucket."""
        covered = self.log.hours.covered
        to_come = [(max([self._now, *(last for _, last in self._running)]), math.inf)]
        for first, last in self._running:
            if first <= self._now <= last + ALIVE_SECONDS:
                told = [each for _, each in covered if first <= each <= last]
                to_come.append((max(told, default=first), max(self._now, last)))
        return uncovered([*covered, *to_come], start, end)

    def silent_days(self, gaps: list[Stretch]) -> list[date]:
        """The days that lie wholly in a gap."""
        silent: list[date] = []
        for start, end in gaps:
            first = self._day(start - 1) + timedelta(days=1)
            silent += (first + timedelta(days=count) for count in range((self._day(end) - first).days))
        return silent

    def blind_days(self) -> list[date]:
        return sorted(day for day, totals in self.days.items() if _is_blind(totals))

    def comparable_days(self) -> dict[date, Totals]:
        """Each day that has ended, lies wholly in the range or before it, and on which it could see."""
        first = self._day(self.log.hours.since - 1)
        last = self._day(min(self.log.hours.until, self._now))
        whole_days = {day: totals for day, totals in self.days.items() if first < day < last}
        return {day: each for day, each in (self.earlier_days | whole_days).items() if not _is_blind(each)}

    def _day(self, moment: float) -> date:
        return datetime.fromtimestamp(moment, self.zone).date()


def _by_day(log: LogTotals) -> dict[date, Totals]:
    days: defaultdict[date, Totals] = defaultdict(Totals)
    for hour, totals in log.hours.totals.items():
        days[hour.date()].merge(totals)
    return dict(days)


def _is_blind(day: Totals) -> bool:
    return day.blind_seconds > 0 and day.blind_seconds >= min(BLIND_SECONDS, day.up_seconds / 2)
