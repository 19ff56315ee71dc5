"""Counts and shares for each time bucket, in place of anything about one person."""

import math
from collections import Counter
from collections.abc import Iterable

from edge_emotion.events import LABELS, Aggregate, Event, Leave, Reading, Status
from edge_emotion.settings import Settings


class Bucket:
    """Each visitor weighs the same, so one who stays long cannot be read out of the shares."""

    def __init__(self) -> None:
        self._visitors, self._shares = 0, dict.fromkeys(LABELS, 0.0)

    def add_visitor(self, labels: Counter[str]) -> None:
        self._visitors += 1
        for label, count in labels.items():
            self._shares[label] += count / labels.total()

    def result(self, start: float, end: float, min_visitors: int) -> Aggregate:
        if self._visitors < min_visitors:  # An empty bucket looks the same, or it would tell that someone came.
            return Aggregate(end, start, None, None, "too_few_visitors")
        shares = {label: round(total / self._visitors, 2) for label, total in self._shares.items()}
        return Aggregate(end, start, self._visitors, shares, None)


class Aggregator:
    """Takes all events, and lets only statuses and aggregates through."""

    def __init__(self, bucket_seconds: float, min_visitors: int) -> None:
        self.rules = self._seconds, self._min_visitors = bucket_seconds, min_visitors
        self._start = self._time = 0.0
        self._bucket = Bucket()
        self._present: dict[str, Counter[str]] = {}

    def filter(self, events: Iterable[Event]) -> list[Event]:
        passed: list[Event] = []
        for event in events:
            if isinstance(event, Status):
                passed.append(event)
            elif isinstance(event, Reading):
                passed += self.advance(event.time)
                for person in event.people:
                    # With a picture, an unseen voice is likely someone who is counted already.
                    if person.label and (person.box or event.frame_rate is None):
                        self._present.setdefault(person.id, Counter())[person.label] += 1
            elif isinstance(event, Leave) and event.id in self._present:
                self._bucket.add_visitor(self._present.pop(event.id))
        return passed

    def advance(self, time: float) -> list[Event]:
        """The bucket that has ended by `time`, if any."""
        self._time = time
        end = round((math.floor(self._start / self._seconds + 1e-9) + 1) * self._seconds, 3)
        if time < end:
            return []
        result = self._finish(end)
        self._start = round(math.floor(time / self._seconds + 1e-9) * self._seconds, 3)
        return [result]

    def close(self) -> list[Event]:
        """The bucket that was cut short, under the same rule."""
        return [self._finish(self._time)]

    def take_over(self, old: "Aggregator") -> list[Event]:
        """Go on with another's bucket. If its rules were different, end that bucket and begin a new one."""
        self._start = self._time = old._time
        if old.rules != self.rules:
            return old.close()
        self._start = old._start
        self._bucket = old._bucket
        return []

    def _finish(self, end: float) -> Aggregate:
        for labels in self._present.values():
            self._bucket.add_visitor(labels)
        bucket, self._bucket, self._present = self._bucket, Bucket(), {}
        return bucket.result(self._start, end, self._min_visitors)


def aggregator_for(settings: Settings) -> Aggregator | None:
    wanted = settings.privacy == "aggregate"
    return Aggregator(settings.bucket_seconds, settings.min_visitors) if wanted else None
