"""Sums up one person's stay, for the `visit` event that is sent when they leave."""

from collections import deque
from statistics import fmean

from edge_emotion.events import LABELS, Person, Visit
from edge_emotion.evidence import Box
from edge_emotion.settings import Settings

END_READINGS = 20
"""The first and the last valence are each a mean of this many readings, about 2 s, or of a third of a short visit."""
FIRST_STEP_SECONDS = 0.1
"""The weight of a visit's first reading, which has no earlier one to be measured from."""
MAX_STEP_SECONDS = 1.0
"""The most that one reading can weigh, so that time out of sight is not given to the label that follows it."""


def is_visiting(box: Box, settings: Settings) -> bool:
    """Whether this face is large enough, and has its centre in a zone, if any is set."""
    x, y, width, height = box
    if height < settings.min_face_size:
        return False
    centre_x = x + width / 2
    centre_y = y + height / 2
    return not settings.zone or any(
        left <= centre_x <= left + across and top <= centre_y <= top + down for left, top, across, down in settings.zone
    )


class VisitBuilder:
    """Follows one person from their first moment in the zone to their last, in constant memory."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._start: float | None = None
        self._end = 0.0
        self._latest: float | None = None
        self._seen = False
        self._camera_worked = False
        self._facing_seconds = 0.0
        self._label_seconds = dict.fromkeys(LABELS, 0.0)
        self._valence_count = 0
        self._first_valences: list[float] = []
        self._last_valences: deque[float] = deque(maxlen=END_READINGS)

    def add(self, person: Person, first: float, last: float, camera_works: bool) -> None:
        """Take one reading of a person who was first seen or heard at `first`, and most recently at `last`."""
        previous = self._latest
        if last == previous:  # Nothing new: this may be the wait before they are taken to have left.
            return
        self._latest = last
        if person.box and not is_visiting(person.box, self._settings):
            return
        if self._start is None:
            self._start = first if previous is None else last
        step = max(last - first, FIRST_STEP_SECONDS) if previous is None else last - previous
        step = min(step, MAX_STEP_SECONDS)
        self._end = last
        self._seen = person.box is not None
        self._camera_worked = self._camera_worked or camera_works
        if person.facing:
            self._facing_seconds += step
        if person.label:
            self._label_seconds[person.label] += step
        if person.valence is not None:
            self._valence_count += 1
            self._last_valences.append(person.valence)
            if len(self._first_valences) < END_READINGS:
                self._first_valences.append(person.valence)

    def finish(self, time: float, id: str) -> Visit | None:
        """The visit that ends with a `leave` at this time, or None for someone who only passed by."""
        if self._start is None:
            return None
        seconds = self._end - self._start
        labelled = sum(self._label_seconds.values())
        shares = {label: round(part / labelled, 3) for label, part in self._label_seconds.items()} if labelled else None
        count = min(self._valence_count // 3, END_READINGS)
        return Visit(
            time=time,
            id=id,
            start=round(self._start, 3),
            seconds=round(seconds, 2),
            seen=self._seen,
            facing_seconds=round(min(self._facing_seconds, seconds), 2),
            shares=shares,
            first_valence=round(fmean(self._first_valences[:count]), 3) if count else None,
            last_valence=round(fmean(list(self._last_valences)[-count:]), 3) if count else None,
            counted=self._seen or not self._camera_worked,
        )
