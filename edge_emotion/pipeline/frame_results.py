"""Joins each frame of a recording to what was read in it, for tables and marked copies."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from edge_emotion.capture.packets import Frame
from edge_emotion.events import Person, Reading
from edge_emotion.evidence import Sighting
from edge_emotion.pipeline.pipeline import FRAME_LEAD_SECONDS, FollowedFace
from edge_emotion.pipeline.scheduler import EARLY_SECONDS
from edge_emotion.tracking.track import Track

ENTER_PATIENCE_SECONDS = 0.6
"""A frame waits this long, and for two more frames, for a new face to get an id. One that gets none is dropped."""


@dataclass(frozen=True)
class FaceResult:
    """One face in one frame. `person` is from the next reading, and `sighting` from the frame alone."""

    person: Person
    sighting: Sighting


@dataclass(frozen=True)
class FrameResult:
    """One frame of a recording. `number` counts from 0."""

    frame: Frame
    number: int
    faces: tuple[FaceResult, ...] | None
    """None if the frame fell between the models' turns."""
    unseen: tuple[Person, ...] = ()
    """Those who are heard and not seen."""


@dataclass
class _Waiting:
    frame: Frame
    number: int
    faces: list[tuple[Track, Sighting]] | None = None
    people: dict[str | None, Person] = field(default_factory=dict)
    unseen: tuple[Person, ...] | None = None
    """None until there has been a reading."""

    def take(self, reading: Reading) -> None:
        for person in reading.people:
            self.people.setdefault(person.id, person)
        if self.unseen is None:
            self.unseen = tuple(person for person in reading.people if person.box is None)

    @property
    def complete(self) -> bool:
        return self.unseen is not None and all(track.id in self.people for track, _ in self.faces or ())

    def result(self) -> FrameResult:
        known = [FaceResult(self.people[track.id], seen) for track, seen in self.faces or () if track.id in self.people]
        known.sort(key=lambda face: int(face.person.id[1:]))
        return FrameResult(self.frame, self.number, None if self.faces is None else tuple(known), self.unseen or ())


class FrameResults:
    """Holds each frame back until a reading has named its faces, which takes a fraction of a second."""

    def __init__(self) -> None:
        self._waiting: deque[_Waiting] = deque()
        self._count = 0
        self._latest: Reading | None = None

    def add_frame(self, frame: Frame) -> None:
        """Call this before the frame is pushed."""
        self._waiting.append(_Waiting(frame, self._count))
        self._count += 1

    def take_faces(self, faces: list[FollowedFace]) -> None:
        self._waiting[-1].faces = [(face.track, replace(face.sighting, units=face.units)) for face in faces]

    def take_reading(self, reading: Reading) -> Iterator[FrameResult]:
        """The frames that this reading completes, in order."""
        self._latest = reading
        for waiting in self._waiting:
            # An earlier reading was made before the frame was looked at.
            if reading.time > waiting.frame.time - FRAME_LEAD_SECONDS + EARLY_SECONDS:
                waiting.take(reading)
        while self._waiting:
            oldest = self._waiting[0]
            overdue = len(self._waiting) > 2 and reading.time - oldest.frame.time > ENTER_PATIENCE_SECONDS
            if not (oldest.complete or overdue):
                return
            yield self._waiting.popleft().result()

    def finish(self) -> Iterator[FrameResult]:
        """The last frames have no reading after them, and take the one before."""
        while self._waiting:
            if self._latest:
                self._waiting[0].take(self._latest)
            yield self._waiting.popleft().result()
