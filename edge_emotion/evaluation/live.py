"""What a live stream showed of one person, and the figures that only a stream has."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mean, median
from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.events import Enter, Mood, Person, Reading
from edge_emotion.pipeline.scheduler import READINGS_PER_SECOND
from edge_emotion.tracking.mood import UPSET_LABELS

FUSED = "fused"
NEGATIVE_LABELS = ("sad", "angry", "fear", "disgust")


@dataclass(frozen=True, slots=True)
class Shown:
    """One reading, of the person whom a viewer would look at."""

    time: float
    people: int
    label: str | None = None
    reason: str | None = None
    channels: tuple[str | None, ...] = (None,) * len(CHANNELS)
    """Each channel's own label."""

    def label_of(self, channel: str) -> str | None:
        return self.label if channel == FUSED else self.channels[list(CHANNELS).index(channel)]


def main_person(people: Sequence[Person]) -> Person | None:
    """The largest face, or with no face whoever is heard."""
    return max(people, key=lambda person: person.box[3] if person.box else 0.0, default=None)


@dataclass
class LiveRecord:
    """Takes a stream's events, and keeps what they showed."""

    readings: list[Shown] = field(default_factory=list)
    upsets: list[float] = field(default_factory=list)
    """The times at which anyone became upset."""
    entries: list[float] = field(default_factory=list)

    def take(self, result: object) -> None:
        if isinstance(result, Reading):
            self.readings.append(_shown(result))
        elif isinstance(result, Mood) and result.state == "upset":
            self.upsets.append(result.time)
        elif isinstance(result, Enter):
            self.entries.append(result.time)

    def between(self, start: float, end: float) -> "LiveRecord":
        return LiveRecord(
            [each for each in self.readings if start <= each.time < end],
            [time for time in self.upsets if start <= time < end],
            [time for time in self.entries if start <= time < end],
        )

    @property
    def seconds(self) -> float:
        return len(self.readings) / READINGS_PER_SECOND

    @property
    def changes(self) -> int:
        """How often a label followed another. A new id or a gap with no label hides no change."""
        return sum(one != other for one, other in pairwise(each.label for each in self.readings if each.label))

    def shares(self, channel: str = FUSED) -> dict[str, float]:
        """Each label's share of the readings that had a label, the largest first."""
        counts = Counter(label for each in self.readings if (label := each.label_of(channel)))
        return {label: count / counts.total() for label, count in counts.most_common()}

    def reason(self) -> str | None:
        """The commonest reason for having no label."""
        reasons = Counter(each.reason for each in self.readings if each.reason)
        return max(reasons, key=reasons.__getitem__, default=None)

    def seconds_until(self, label: str) -> float:
        """From the first reading with someone in it. Infinite if the label is never shown."""
        present = [each for each in self.readings if each.people]
        return next((each.time - present[0].time for each in present if each.label == label), math.inf)


def _shown(reading: Reading) -> Shown:
    person = main_person(reading.people)
    if person is None:
        return Shown(reading.time, 0)
    channels = tuple(channel.label if (channel := getattr(person, name)) else None for name in CHANNELS)
    return Shown(reading.time, len(reading.people), person.label, person.reason, channels)


def live_figures(labelled: Sequence[tuple[str, LiveRecord]], empty: Sequence[LiveRecord] = ()) -> dict[str, Any]:
    """The figures for recordings of one person each, with their true labels, and for recordings of nobody."""
    by_label: dict[str, list[Shown]] = defaultdict(list)
    for truth, record in labelled:
        by_label[truth] += [each for each in record.readings if each.people]
    recalls = [_share(readings, (truth,)) or 0.0 for truth, readings in by_label.items()]
    waits = [record.seconds_until(truth) for truth, record in labelled]
    # A stream starts at neutral, so the wait for that label says nothing.
    emotion_waits = [wait for (truth, _), wait in zip(labelled, waits, strict=True) if truth != "neutral"]
    right_waits = [wait for wait in emotion_waits if wait < math.inf]
    seconds = sum(record.seconds for _, record in labelled)
    not_upset = [*(record for truth, record in labelled if truth not in UPSET_LABELS), *empty]
    false_upsets = sum(len(record.upsets) for record in not_upset)
    extra_people = sum(max([1, *(each.people for each in record.readings)]) - 1 for _, record in labelled)
    return {
        "minutes": seconds / 60,
        "recall_by_time": mean(recalls) if recalls else None,
        "ever_right": mean(wait < math.inf for wait in waits) if waits else None,
        "seconds_to_right_label": median(right_waits) if right_waits else None,
        "changes_per_minute": _rate(sum(record.changes for _, record in labelled), seconds / 60),
        "calm_shown_neutral": _share(by_label["neutral"], ("neutral",)),
        "calm_shown_negative": _share(by_label["neutral"], NEGATIVE_LABELS),
        "false_upsets": false_upsets,
        "false_upsets_per_hour": _rate(false_upsets, sum(record.seconds for record in not_upset) / 3600),
        "people_not_there": extra_people + sum(len(record.entries) for record in empty),
        "empty_minutes": sum(record.seconds for record in empty) / 60,
    }


def _share(readings: Sequence[Shown], labels: Sequence[str]) -> float | None:
    return _rate(sum(each.label in labels for each in readings), len(readings))


def _rate(count: int, per: float) -> float | None:
    return count / per if per else None
