"""Follows each visitor through breaks in the picture, so that one person is not counted as several.

A camera fault, a reload or a pause ends everyone's id. Nobody is recognised afterwards: whoever is seen first is taken
to be someone who was lost. So only the number of people carries over, and nothing of their place or their looks.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from edge_emotion.events import Person, Reading, Visit
from edge_emotion.evidence import Box
from edge_emotion.privacy.uptime import CameraUptime

RETURN_SECONDS = 10.0
"""Someone who is not seen within this long of the camera working again has left."""
MAX_BREAK_SECONDS = 900.0
"""After a longer break, such as a night's pause, whoever is seen is a new visitor."""
WITNESS_SECONDS = 1.0
"""Someone is known to have left if the camera went on working for this long after they were last seen."""
OWN_VOICE_SECONDS = 60.0
"""A voice that begins within this long of the camera losing someone is taken to be theirs."""
SAME_VOICE_SECONDS = 10.0
"""A voice with no face loses its id in a pause. One that begins within this long of the last is that visitor's."""


@dataclass(eq=False)
class Visitor:
    """One person, who may have had several ids if the camera stopped while they were there."""

    arrived: float
    labels: Counter[str] = field(default_factory=Counter)
    """How many readings gave each label. The aggregator fills this in."""
    aggregated: bool = False
    """Whether they are in an aggregate that came out."""
    earlier_id: str | None = None
    """The id of the latest part of their stay that has ended. The next three sum up those parts."""
    seconds: float = 0.0
    first_valence: float | None = None
    last_valence: float | None = None

    def add_part(self, visit: Visit) -> None:
        self.earlier_id = visit.id
        self.seconds += visit.seconds
        if self.first_valence is None:
            self.first_valence = visit.first_valence
        if visit.last_valence is not None:
            self.last_valence = visit.last_valence


@dataclass(frozen=True)
class _Loss:
    """Someone who was in view when the camera stopped, and when: on the timeline, and in `watched_seconds`."""

    visitor: Visitor
    time: float
    watched: float


class Visitors:
    """Takes the readings and the visits in their order. `is_visiting` tells a visitor's box from a passer-by's."""

    def __init__(self, is_visiting: Callable[[Box], bool] = lambda box: True) -> None:
        self.camera = CameraUptime()
        self.on_departure: Callable[[Visitor], None] = lambda visitor: None
        """It is told of each visitor once they are known to have gone."""
        self._is_visiting = is_visiting
        self._present: dict[str, Visitor] = {}
        self._lost: list[_Loss] = []
        self._latest_loss = -math.inf
        self._latest_voice: Visit | None = None

    def __iter__(self) -> Iterator[Visitor]:
        """Those who are there, or may still be."""
        yield from self._present.values()
        yield from (loss.visitor for loss in self._lost)

    def take_reading(self, reading: Reading) -> list[tuple[Visitor, Person]]:
        """Returns the visitors in view, each with what was read of them."""
        self.advance(reading.time)
        in_view = []
        for person in reading.people:
            if person.scenery:  # It will have no visit.
                self._present.pop(person.id, None)
            elif person.box and self._is_visiting(person.box):
                in_view.append(person)
        for person in in_view:
            if person.id not in self._present:
                self._present[person.id] = self._lost.pop(0).visitor if self._lost else Visitor(reading.time)
        return [(self._present[person.id], person) for person in in_view]

    def take_visit(self, visit: Visit) -> Visit:
        """Returns it with `counted`, `interrupted` and `continues` filled in."""
        visitor = self._present.pop(visit.id, None)
        if visitor is None:
            return self._take_voice(visit)
        continues = visitor.earlier_id
        visitor.add_part(visit)
        last_seen = visit.start + visit.seconds
        needed = min(WITNESS_SECONDS, (visit.time - last_seen) / 2)
        interrupted = not self.camera.worked_through(last_seen, last_seen + needed)
        if interrupted:
            self._lose(visitor, last_seen, visit.time)
        else:
            self.on_departure(visitor)
        return replace(visit, counted=continues is None, interrupted=interrupted, continues=continues)

    def _take_voice(self, visit: Visit) -> Visit:
        """A voice with no face. One that began while the last still had its id was told apart from it."""
        last = self._latest_voice
        self._latest_voice = visit
        talks_on = last is not None and last.time <= visit.start <= last.start + last.seconds + SAME_VOICE_SECONDS
        is_a_visitors = bool(self._present) or visit.start <= self._latest_loss + OWN_VOICE_SECONDS
        return replace(visit, counted=False) if talks_on or is_a_visitors else visit

    def _lose(self, visitor: Visitor, last_seen: float, time: float) -> None:
        self._latest_loss = time
        # With a long `leave_seconds`, they can be back under a new id before the old one leaves.
        for id, newcomer in self._present.items():
            if newcomer.arrived > last_seen:
                visitor.labels += newcomer.labels
                visitor.aggregated |= newcomer.aggregated
                self._present[id] = visitor
                return
        self._lost.append(_Loss(visitor, time, self.camera.watched_seconds))

    def advance(self, time: float) -> None:
        """Give up on those who have not come back by this time."""
        while self._lost:
            loss = self._lost[0]
            if time - loss.time <= MAX_BREAK_SECONDS and self.camera.watched_seconds - loss.watched <= RETURN_SECONDS:
                return
            self.on_departure(self._lost.pop(0).visitor)

    def take_over(self, old: "Visitors") -> None:
        """Go on from another, once everyone has left it."""
        self.camera = old.camera
        self._lost = old._lost
        self._latest_loss = old._latest_loss
        self._latest_voice = old._latest_voice
