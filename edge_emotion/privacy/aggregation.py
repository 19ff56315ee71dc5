"""Counts and shares for each time bucket, in place of anything about one person.

A bucket comes out only if it holds enough visitors, so one person must not be counted as several. Only faces count,
as each sentence of an unseen voice could be anyone's, and `Visitors` follows them through breaks in the picture.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

from edge_emotion.events import LABELS, Aggregate, Event, Reading, Status, Visit, left_happier
from edge_emotion.privacy.visitors import Visitor, Visitors


class Bucket:
    """The visitors of one stretch of time. Each weighs the same, so one who stays long cannot be read out of it."""

    def __init__(self) -> None:
        self._visitors = 0
        self._shares = dict.fromkeys(LABELS, 0.0)
        self._stays: list[float] = []
        self._left_happier: list[bool] = []

    def add_visitor(self, labels: Counter[str]) -> None:
        """Count someone who showed each label in this many readings."""
        self._visitors += 1
        for label, count in labels.items():
            self._shares[label] += count / labels.total()

    def add_stay(self, seconds: float, first_valence: float | None, last_valence: float | None) -> None:
        """Take a stay that has ended."""
        self._stays.append(seconds)
        if first_valence is not None and last_valence is not None:
            self._left_happier.append(left_happier(first_valence, last_valence))

    def result(self, start: float, end: float, min_visitors: int) -> Aggregate:
        """Each figure is given only if it is drawn from `min_visitors` people or more."""
        if self._visitors < min_visitors:  # An empty bucket looks the same, or it would tell that someone came.
            return Aggregate(end, start, None, None, "too_few_visitors")
        shares = {label: round(total / self._visitors, 2) for label, total in self._shares.items()}
        median_seconds = happier_share = None
        if len(self._stays) >= min_visitors:
            median_seconds = float(round(median(self._stays)))
        if len(self._left_happier) >= min_visitors:
            happier_share = round(sum(self._left_happier) / len(self._left_happier), 2)
        return Aggregate(end, start, self._visitors, shares, None, median_seconds, happier_share)


class Aggregator:
    """Takes all events, and lets only statuses and aggregates through.

    Each visitor counts once, in the first bucket that comes out with them, so that buckets can be added up.
    """

    def __init__(self, bucket_seconds: float, min_visitors: int, visitors: Visitors | None = None) -> None:
        self._bucket_seconds = bucket_seconds
        self._min_visitors = min_visitors
        self._visitors = visitors or Visitors()
        self._visitors.on_departure = self._count_departure
        self._time = 0.0
        self._start = 0.0
        self._bucket = Bucket()
        self._paused_seconds = 0.0

    def filter(self, events: Iterable[Event]) -> list[Event]:
        passed: list[Event] = []
        for event in events:
            if isinstance(event, Status):
                passed.append(event)
            elif isinstance(event, Reading):
                passed += self._advance(event.time)
                for visitor, person in self._visitors.take_reading(event):
                    if person.label:
                        visitor.labels[person.label] += 1
            elif isinstance(event, Visit):
                self._visitors.take_visit(event)
        return passed

    def pass_paused(self, time: float) -> list[Event]:
        """Let time pass during a pause. Gives the bucket that has ended by then, if any."""
        before = self._time
        self._paused_seconds += min(time, self._end) - before
        ended = self._advance(time)
        if ended:
            self._paused_seconds = time - self._start
        self._visitors.advance(time)
        return ended

    def close(self) -> list[Event]:
        """The bucket that was cut short, under the same rules."""
        self._visitors.advance(math.inf)
        return [self._finish(self._time)]

    def take_over(self, old: "Aggregator") -> list[Event]:
        """Go on with another's bucket, once everyone has left it. If its rules were different, end that bucket."""
        self._time = old._time
        if (old._bucket_seconds, old._min_visitors) != (self._bucket_seconds, self._min_visitors):
            self._start = old._time
            return [old._finish(old._time)]
        self._start = old._start
        self._bucket = old._bucket
        self._paused_seconds = old._paused_seconds
        return []

    def _count_departure(self, visitor: Visitor) -> None:
        """A stay counts in the bucket in which it ends."""
        if not visitor.labels:
            return
        if not visitor.aggregated:
            self._bucket.add_visitor(visitor.labels)
        self._bucket.add_stay(visitor.seconds, visitor.first_valence, visitor.last_valence)

    def _boundary(self, time: float, later: int = 0) -> float:
        """The start of the bucket that holds this time, or of a later one. Boundaries are rounded to 1 ms."""
        return round((math.floor((time + 0.001) / self._bucket_seconds) + later) * self._bucket_seconds, 3)

    @property
    def _end(self) -> float:
        return self._boundary(self._start, later=1)

    def _advance(self, time: float) -> list[Event]:
        self._time = time
        if time < self._end:
            return []
        result = self._finish(self._end)
        self._start = min(self._boundary(time), time)
        return [result]

    def _finish(self, end: float) -> Aggregate:
        """Someone who is still there counts in this bucket, or in the next if this one is held back."""
        staying = [visitor for visitor in self._visitors if visitor.labels and not visitor.aggregated]
        for visitor in staying:
            self._bucket.add_visitor(visitor.labels)
        blind_seconds = end - self._start - self._paused_seconds - self._visitors.camera.take_seconds(end)
        result = replace(
            self._bucket.result(self._start, end, self._min_visitors),
            paused_seconds=round(self._paused_seconds, 1),
            blind_seconds=round(max(blind_seconds, 0.0), 1),
        )
        for visitor in staying:
            visitor.aggregated = result.visitors is not None
        self._bucket = Bucket()
        self._paused_seconds = 0.0
        return result
