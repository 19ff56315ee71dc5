"""Files visits and running time under the local hour in which they fell."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo

from edge_emotion.reports.local_time import local_hour
from edge_emotion.reports.stretches import Stretch, uncovered
from edge_emotion.reports.totals import Totals

SLOT_SECONDS = 900
"""Every zone's hours and clock changes begin on a quarter of an hour of UTC."""


class Hours:
    """What one file, or a whole log, says of each local hour between two Unix times."""

    def __init__(
        self,
        since: float | None = None,
        until: float | None = None,
        timezone: tzinfo | None = None,
        erased: Sequence[Stretch] = (),
    ) -> None:
        self.since = 0.0 if since is None else max(since, 0.0)
        self.until = math.inf if until is None else until
        self.timezone = timezone
        self.erased = erased
        """Nothing is known of these times, even if the lines on either side are close."""
        self.totals: defaultdict[datetime, Totals] = defaultdict(Totals)
        self.running: list[Stretch] = []
        """When the daemon ran and was logged. This and the next are not cut to the range."""
        self.covered: list[Stretch] = []
        """The times of which the log tells who came. In aggregate mode, those are the buckets that have ended."""
        self.skipped_lines = 0
        self._slots: dict[float, Totals] = {}

    def blank(self) -> "Hours":
        """Another with the same range and zone."""
        return Hours(self.since, self.until, self.timezone, self.erased)

    def forget_totals(self) -> None:
        """Free the hours, and keep the stretches."""
        self.totals.clear()
        self._slots.clear()

    def at(self, moment: float) -> Totals | None:
        """The totals of that moment's hour, or None if it is out of the range."""
        if not self.since <= moment < self.until:
            return None
        slot = moment // SLOT_SECONDS
        if slot not in self._slots:
            self._slots[slot] = self.totals[local_hour(moment, self.timezone)]
        return self._slots[slot]

    def add_uptime(self, start: float, end: float, state: str, aggregating: bool) -> None:
        """Take a stretch in which the daemon ran, in one state of its `uptime` status."""
        is_cut = any(first < end and start < last for first, last in self.erased)
        for part in uncovered(self.erased, start, end) if is_cut else [(start, end)]:
            self._add_running(*part, state, aggregating)

    def _add_running(self, start: float, end: float, state: str, aggregating: bool) -> None:
        self.running.append((start, end))
        if not aggregating:
            self.covered.append((start, end))
        start = max(start, self.since)
        while start < end and (totals := self.at(start)):
            stop = min((start // SLOT_SECONDS + 1) * SLOT_SECONDS, end, self.until)
            totals.up_seconds += stop - start
            totals.aggregated |= aggregating
            if state == "paused":
                totals.paused_seconds += stop - start
            elif state == "blind":
                totals.blind_seconds += stop - start
            start = stop
