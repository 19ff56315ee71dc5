"""Cuts a recording into utterances and summarizes each, with or without its words."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge_emotion.capture.conditioning import mend, to_float
from edge_emotion.capture.packets import Sound
from edge_emotion.events import LABELS, Reading, Summary
from edge_emotion.evidence import Evidence, Speech, Words
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.utterances import KEEP_SECONDS, Piece, Utterances
from edge_emotion.pipeline.pipeline import FollowedFace
from edge_emotion.pipeline.words import Utterance
from edge_emotion.settings import Settings
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.summary import SummaryBuilder

LAG_SECONDS = 0.6
"""The voice model's turns go on for up to this long after the speech that they read."""


@dataclass(frozen=True)
class UtteranceResult:
    """One utterance. Its summary fuses its voice, its words and the face of whoever said it."""

    start: float
    end: float
    id: str | None
    summary: Summary


class UtteranceResults:
    """It cuts the sound as the words stage does, so the utterances are the same whether or not that is on."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None) -> None:
        self._settings = settings
        self._fusion_model = fusion_model
        self._sound = SoundTimeline(KEEP_SECONDS)
        self._cutter = Utterances(self._sound)
        self._ended: list[tuple[float, float, float]] = []
        """The start and end of each utterance that waits for a reading, and the time from which it can have one."""
        self._turns: deque[tuple[float, Speech]] = deque()
        self._faces: deque[tuple[float, list[FollowedFace]]] = deque()
        self._readings: deque[Reading] = deque(maxlen=round(10 * KEEP_SECONDS))
        self._words: list[Utterance] = []

    def add_sound(self, sound: Sound) -> None:
        samples = to_float(sound.samples)
        mend(samples)
        if not self._sound.continues(samples, sound.sample_rate, sound.time):
            self._end(self._cutter.finish(), sound.time)
        self._sound.write(samples, sound.sample_rate, sound.time)

    def take_speech(self, time: float, speech: Speech | None) -> None:
        speech = speech if speech and speech.spoken else None
        if speech:
            self._turns.append((time, speech))
        self._end(self._cutter.follow(time, speech), time)

    def take_faces(self, time: float, faces: list[FollowedFace]) -> None:
        self._faces.append((time, faces))

    def take_words(self, utterance: Utterance) -> None:
        self._words.append(utterance)

    def take_reading(self, reading: Reading) -> Iterator[UtteranceResult]:
        """The utterances that ended by this reading. Their words, if any, have come with it."""
        self._readings.append(reading)
        while self._ended and self._ended[0][2] <= reading.time:
            yield self._result(*self._ended.pop(0)[:2])
        for evidence in (self._turns, self._faces):
            while evidence and evidence[0][0] < reading.time - KEEP_SECONDS:
                evidence.popleft()

    def finish(self) -> Iterator[UtteranceResult]:
        self._end(self._cutter.finish(), 0.0)
        while self._ended:
            yield self._result(*self._ended.pop(0)[:2])

    def _end(self, piece: Piece | None, time: float) -> None:
        if piece:
            self._ended.append((piece.start, piece.end, time))

    def _result(self, start: float, end: float) -> UtteranceResult:
        said = [each for each in self._words if each.start < end]
        self._words = self._words[len(said) :]
        id = said[-1].id if said else self._speaker(start, end)
        builder = SummaryBuilder()
        for time, faces in self._faces:
            if start <= time <= end:
                builder.see(time, [face.sighting for face in faces if id and face.track.id == id])
        for time, speech in self._turns:
            if start <= time <= end + LAG_SECONDS:
                builder.hear(time, speech)
        for utterance in said:
            builder.read(utterance.text if self._settings.transcripts else None, _words(utterance))
        summary = builder.summary("", "no_speech", self._settings.min_confidence, None, fusion_model=self._fusion_model)
        return UtteranceResult(round(max(start, 0.0), 2), round(end, 2), id, summary)

    def _speaker(self, start: float, end: float) -> str | None:
        """Who was speaking for most of it. A short utterance is given to someone only once it is over."""
        during = [reading for reading in self._readings if start <= reading.time <= end + LAG_SECONDS]
        speaking = Counter(person.id for reading in during for person in reading.people if person.speaking)
        if speaking:
            return speaking.most_common(1)[0][0]
        heard = [person for person in self._readings[-1].people if person.voice] if self._readings else []
        return min(heard, key=lambda person: person.box is not None).id if heard else None


def _words(utterance: Utterance) -> Words | None:
    if not utterance.reading.scores:
        return None
    scores = np.array([utterance.reading.scores[label] for label in LABELS])
    return Words(Evidence(scores / scores.sum(), 1.0))
