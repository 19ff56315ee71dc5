"""Rebuilds visits from `enter`, `change` and `leave`, for logs written before there was a `visit` event."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from edge_emotion.events import LABELS

LEAVE_SECONDS = 2.0
"""The default wait before a `leave`. Such a log does not say what was set."""
MAX_PRESENT = 64
"""Far more than are ever followed at once. It bounds memory if `leave` lines are missing."""

_LABEL_INDEX: dict[str | None, int | None] = {None: None, **{label: index for index, label in enumerate(LABELS)}}


class OldVisit(NamedTuple):
    """`arrived` is Unix time."""

    arrived: float
    seconds: float
    shares: list[float] | None


@dataclass(slots=True)
class _Stay:
    arrived: float
    entered: float
    label: int | None
    label_since: float
    label_seconds: list[float]

    def end_label(self, time: float) -> None:
        if self.label is not None:
            self.label_seconds[self.label] += max(time - self.label_since, 0.0)
        self.label_since = time


class OldVisits:
    """Follows the people of one run of the daemon."""

    def __init__(self) -> None:
        self._present: dict[str, _Stay] = {}

    def take(self, event: dict[str, Any], moment: float) -> OldVisit | None:
        """Returns the visit that a `leave` ends."""
        kind = event["type"]
        time = event["time"]
        if kind == "enter":
            if len(self._present) >= MAX_PRESENT:
                del self._present[next(iter(self._present))]
            self._present[event["id"]] = _Stay(moment, time, _LABEL_INDEX[event["label"]], time, [0.0] * len(LABELS))
        elif kind == "change" and (stay := self._present.get(event["id"])):
            label = _LABEL_INDEX[event["label"]]
            stay.end_label(time)
            stay.label = label
        elif kind == "leave" and (stay := self._present.pop(event["id"], None)):
            end = max(time - LEAVE_SECONDS, stay.entered)
            stay.end_label(max(end, stay.label_since + 0.1))  # A label that was shown counts, however briefly.
            labelled = sum(stay.label_seconds)
            shares = [seconds / labelled for seconds in stay.label_seconds] if labelled else None
            return OldVisit(stay.arrived, round(end - stay.entered, 2), shares)
        return None
