"""Joins the evidence of each frame and each stretch of speech to the person whom the tracker gave it to."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from edge_emotion.events import Person, Reading
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.pipeline.sampling import Sample
from edge_emotion.pipeline.scheduler import EARLY_SECONDS, FRAME_LEAD_SECONDS
from edge_emotion.pipeline.utterances import UtteranceBuilder
from edge_emotion.results import FaceResult, FrameResult, PipelineResult, Speaker, SpeechResult, WordsResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.speakers import SpokenTurn
from edge_emotion.tracking.track import Track

MAX_ID_WAIT_SECONDS = 0.6
"""A frame waits this long, and for two more frames, for a new face to get an id. One that gets none is dropped."""
MAX_WAITING_FRAMES = 4096
"""Reached only if time stands still while frames are pushed."""


def speaker_of(track: Track | None) -> Speaker:
    return Speaker(track.id, track.motion is not None) if track and track.id else Speaker()


@dataclass
class _WaitingFrame:
    time: float
    number: int
    faces: list[tuple[Track, Sighting]] | None
    samples: list[tuple[Track, Sample]] | None
    pitches: dict[str, float | None]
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
        tracks = [track for track, _ in (*(self.faces or ()), *(self.samples or ()))]
        return self.unseen is not None and all(track.id in self.people for track in tracks)

    def result(self) -> FrameResult:
        faces = None if self.faces is None else self._with_people((track, (seen, None)) for track, seen in self.faces)
        samples = None if self.samples is None else self._with_people(self.samples)
        return FrameResult(self.time, self.number, faces, self.unseen or (), samples, self.pitches)

    def _with_people(self, faces: Iterable[tuple[Track, tuple[Sighting, np.ndarray | None]]]) -> tuple[FaceResult, ...]:
        results = [FaceResult(self.people[track.id], *face) for track, face in faces if track.id in self.people]
        return tuple(sorted(results, key=lambda face: int(face.person.id[1:])))


class Details:
    """Holds evidence back until its person has an id, which takes a fraction of a second."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None) -> None:
        self.utterances = UtteranceBuilder(settings, fusion_model)
        self._frames: deque[_WaitingFrame] = deque(maxlen=MAX_WAITING_FRAMES)
        self._frame_count = 0
        self._tracks: Sequence[Track | None] = ()
        self._pitches: dict[Track, float | None] = {}
        self._latest_reading: Reading | None = None
        self._heard: list[tuple[float, Speech, Track | None]] = []

    def see(self, time: float, tracks: Sequence[Track | None], sightings: Sequence[Sighting]) -> None:
        """Take a frame's faces, each with its track."""
        self._tracks = tracks
        self._add_frame(time, [(track, seen) for track, seen in zip(tracks, sightings, strict=True) if track])

    def skip_frame(self, time: float) -> None:
        self._add_frame(time, None)

    def _add_frame(self, time: float, faces: list[tuple[Track, Sighting]] | None) -> None:
        pitches = {track.id: pitch for track, pitch in self._pitches.items() if track.id}
        self._frames.append(_WaitingFrame(time, self._frame_count, faces, None, pitches))
        self._frame_count += 1

    def add_samples(self, samples: Sequence[Sample | None] | None) -> None:
        """Give the latest frame its measurements of the faces that were last seen."""
        if samples is not None:
            pairs = zip(self._tracks, samples, strict=False)
            self._frames[-1].samples = [(track, sample) for track, sample in pairs if track and sample]

    def end_shot(self) -> None:
        """The faces so far get no more readings, so their frames take the one before."""
        if self._latest_reading:
            for frame in self._frames:
                frame.take(self._latest_reading)

    def hear_pitch(self, speaker: Track, pitch_hz: float | None) -> None:
        self._pitches = {track: pitch for track, pitch in self._pitches.items() if track.speaking}
        self._pitches[speaker] = pitch_hz

    def hear_sound(self, time: float, maker: Track | None, speech: Speech) -> None:
        """Take a run of the voice channel that heard a sound without words."""
        self._heard.append((time, speech, maker))

    def end_turn(self, spoken: SpokenTurn) -> None:
        self._heard += [(time, speech, spoken.speaker) for time, speech in spoken.runs]
        self.utterances.add(spoken)

    def completed_by(self, reading: Reading, said: Sequence[WordsResult]) -> list[PipelineResult]:
        """The details that this reading completes, in order. `said` is the words that came with it."""
        self._latest_reading = reading
        for frame in self._frames:
            # An earlier reading was made before the frame was looked at.
            if reading.time > frame.time - FRAME_LEAD_SECONDS + EARLY_SECONDS:
                frame.take(reading)
        frames = []
        while self._frames and (self._frames[0].complete or self._oldest_is_overdue(reading.time)):
            frames.append(self._frames.popleft().result())
        return [*frames, *self._take_heard(), *self.utterances.completed_by(reading, frames, said)]

    def _oldest_is_overdue(self, time: float) -> bool:
        return len(self._frames) > 2 and time - self._frames[0].time > MAX_ID_WAIT_SECONDS

    def finish(self) -> list[PipelineResult]:
        """The media has ended. The last frames have no reading after them, and take the one before."""
        self.end_shot()
        frames = [frame.result() for frame in self._frames]
        self._frames.clear()
        utterances = self.utterances.completed_by(self._latest_reading, frames, ()) if self._latest_reading else []
        return [*frames, *self._take_heard(), *utterances]

    def _take_heard(self) -> list[SpeechResult]:
        heard = [SpeechResult(time, speaker_of(track), speech) for time, speech, track in self._heard]
        self._heard.clear()
        return heard

    def forget(self) -> None:
        self._frames.clear()
        self._latest_reading = None
        self._tracks = ()
        self._pitches.clear()
        self._heard.clear()
        self.utterances.forget()
