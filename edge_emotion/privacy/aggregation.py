"""Counts and shares for each time bucket, in place of anything about one person.

A bucket comes out only if it holds enough visitors, so one person must not be counted as several. Nobody is
recognised, so two rules see to that. Only faces count, as each sentence of an unseen voice could be anyone's. And
someone who was lost from sight because the camera stopped is taken to be whoever is seen first when it works again.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from statistics import median

from edge_emotion.events import LABELS, Aggregate, Event, Reading, Status, Visit, left_happier
from edge_emotion.evidence import Box
from edge_emotion.privacy.uptime import CameraUptime

RETURN_SECONDS = 10.0
"""Someone who is not seen within this long of the camera working again has left."""
WITNESS_SECONDS = 1.0
"""Someone is known to have left if the camera went on working for this long after they were last seen."""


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


@dataclass(eq=False)
class _Visitor:
    """One person, who may have had several ids if the camera stopped while they were there."""

    arrived: float
    labels: Counter[str] = field(default_factory=Counter)
    """How many readings gave each label, in the current bucket."""
    visits: list[Visit] = field(default_factory=list)
    """Those that have ended: one for each id."""


class Aggregator:
    """Takes all events, and lets only statuses and aggregates through.

    `is_visiting` tells a visitor's box from a passer-by's.
    """

    def __init__(
        self, bucket_seconds: float, min_visitors: int, is_visiting: Callable[[Box], bool] = lambda box: True
    ) -> None:
        self._bucket_seconds = bucket_seconds
        self._min_visitors = min_visitors
        self._is_visiting = is_visiting
        self._time = 0.0
        self._start = 0.0
        self._bucket = Bucket()
        self._paused_seconds = 0.0
        self._uptime = CameraUptime()
        self._present: dict[str, _Visitor] = {}
        self._interrupted: list[_Visitor] = []
        """Those who were in view when the camera stopped."""

    def see_picture(self, time: float) -> None:
        """Take note that the camera gave a picture in which someone could have been seen."""
        self._uptime.see_picture(time)

    def interrupt(self) -> None:
        """Take note that those who leave next do so because of a pause or new settings."""
        self._uptime.interrupt(self._time)

    def filter(self, events: Iterable[Event]) -> list[Event]:
        passed: list[Event] = []
        for event in events:
            if isinstance(event, Status):
                passed.append(event)
            elif isinstance(event, Reading):
                passed += self._advance(event.time)
                self._count_labels(event)
            elif isinstance(event, Visit) and event.id in self._present:
                self._end_visit(event)
        return passed

    def pass_paused(self, time: float) -> list[Event]:
        """Let time pass during a pause. Gives the bucket that has ended by then, if any."""
        before = self._time
        self._paused_seconds += min(time, self._end) - before
        ended = self._advance(time)
        if ended:
            self._paused_seconds = time - self._start
        return ended

    def close(self) -> list[Event]:
        """The bucket that was cut short, under the same rules."""
        return [self._finish(self._time)]

    def take_over(self, old: "Aggregator") -> list[Event]:
        """Go on with another's bucket, once everyone has left it. If its rules were different, end that bucket."""
        self._time = old._time
        self._uptime = old._uptime
        if (old._bucket_seconds, old._min_visitors) != (self._bucket_seconds, self._min_visitors):
            self._start = old._time
            return old.close()
        self._start = old._start
        self._bucket = old._bucket
        self._paused_seconds = old._paused_seconds
        self._interrupted = old._interrupted
        return []

    def _count_labels(self, reading: Reading) -> None:
        for person in reading.people:
            if not (person.box and self._is_visiting(person.box)):
                continue
            if person.id not in self._present:
                self._present[person.id] = self._interrupted.pop(0) if self._interrupted else _Visitor(reading.time)
            if person.label:
                self._present[person.id].labels[person.label] += 1
        while self._interrupted and self._worked_after(self._interrupted[0].visits[-1]) > RETURN_SECONDS:
            self._count(self._interrupted.pop(0))

    def _end_visit(self, visit: Visit) -> None:
        visitor = self._present.pop(visit.id)
        visitor.visits.append(visit)
        last_seen = visit.start + visit.seconds
        needed = min(WITNESS_SECONDS, (visit.time - last_seen) / 2)
        if self._uptime.worked_through(last_seen, last_seen + needed):
            self._count(visitor)
            return
        # With a long `leave_seconds`, they can be back under a new id before the old one leaves.
        for other in self._present.values():
            if other.arrived > last_seen:
                other.arrived = visitor.arrived
                other.labels += visitor.labels
                other.visits = visitor.visits + other.visits
                return
        self._interrupted.append(visitor)

    def _worked_after(self, visit: Visit) -> float:
        """For how long the camera has worked without a break since this visit ended."""
        return self._uptime.unbroken_seconds(since=visit.time)

    def _count(self, visitor: _Visitor) -> None:
        """Add someone who has gone to the bucket."""
        if visitor.labels:
            self._bucket.add_visitor(visitor.labels)
        if labelled := [visit for visit in visitor.visits if visit.shares]:
            seconds = sum(visit.seconds for visit in visitor.visits)
            self._bucket.add_stay(seconds, labelled[0].first_valence, labelled[-1].last_valence)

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
        """Someone who is still there counts in this bucket and the next. Their stay counts where it ends."""
        while self._interrupted:
            self._count(self._interrupted.pop())
        for visitor in self._present.values():
            if visitor.labels:
                self._bucket.add_visitor(visitor.labels)
            visitor.labels = Counter()
        blind_seconds = end - self._start - self._paused_seconds - self._uptime.take_seconds(end)
        result = replace(
            self._bucket.result(self._start, end, self._min_visitors),
            paused_seconds=round(self._paused_seconds, 1),
            blind_seconds=round(max(blind_seconds, 0.0), 1),
        )
        self._bucket = Bucket()
        self._paused_seconds = 0.0
        return result
