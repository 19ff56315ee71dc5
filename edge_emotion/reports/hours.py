"""Files visits and running time under the local hour in which they fell."""

import math
from collections import defaultdict
from datetime import datetime, tzinfo

from edge_emotion.reports.local_time import local_hour
from edge_emotion.reports.totals import Totals

SLOT_SECONDS = 900
"""Every zone's hours and clock changes begin on a quarter of an hour of UTC."""


class Hours:
    """The totals of each local hour between two Unix times."""

    def __init__(self, since: float | None, until: float | None, timezone: tzinfo | None) -> None:
        self.since = 0.0 if since is None else max(since, 0.0)
        self.until = math.inf if until is None else until
        self.totals: defaultdict[datetime, Totals] = defaultdict(Totals)
        self._timezone = timezone
        self._slots: dict[float, Totals] = {}

    def at(self, moment: float) -> Totals | None:
        """The totals of that moment's hour, or None if it is out of the range."""
        if not self.since <= moment < self.until:
            return None
        slot = moment // SLOT_SECONDS
        if slot not in self._slots:
            self._slots[slot] = self.totals[local_hour(moment, self._timezone)]
        return self._slots[slot]

    def add_uptime(self, start: float, end: float, paused: bool, blind: bool) -> None:
        start = max(start, self.since)
        while start < end and (totals := self.at(start)):
            stop = min((start // SLOT_SECONDS + 1) * SLOT_SECONDS, end, self.until)
            totals.up_seconds += stop - start
            if paused:
                totals.paused_seconds += stop - start
            elif blind:
                totals.blind_seconds += stop - start
            start = stop
