"""The pipeline's stage for words: transcribes utterances on a worker thread, and adds each to the next reading."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from edge_emotion.events import LABELS, Event, Status, TextReading, Transcript
from edge_emotion.evidence import Evidence, Speech, Words
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.transcriber import Transcriber
from edge_emotion.perception.words.utterances import Piece, Utterances
from edge_emotion.pipeline.backlog import Backlog
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.mood import complaint_score
from edge_emotion.tracking.summary import SummaryBuilder
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker

if TYPE_CHECKING:
    from edge_emotion.perception.words.reader import WordsReader

MAX_UNTOLD = 64


@dataclass(frozen=True, repr=False)
class Utterance:
    text: str
    start: float
    end: float
    id: str | None
    """Who said it. They may have left since; it is None if there was no room for them."""
    reading: TextReading


class WordsModels:
    """They are slow to load, so pipelines may share them. With `words` off, nothing loads until text is pushed."""

    def __init__(self, settings: Settings, bundle: Bundle) -> None:
        self._bundle, self._min_confidence = bundle, settings.min_confidence
        self.transcriber = Transcriber(settings.store, settings.threads) if settings.words else None
        if settings.words:
            _ = self.reader

    @cached_property
    def reader(self) -> "WordsReader":
        from edge_emotion.perception.words.reader import WordsReader

        return WordsReader(self._bundle, self._min_confidence)


class WordsStage:
    def __init__(
        self,
        settings: Settings,
        models: WordsModels,
        sound: SoundTimeline,
        tracker: Tracker,
        summary_builder: SummaryBuilder | None,
    ) -> None:
        self._settings, self._models, self._tracker, self._summary_builder = settings, models, tracker, summary_builder
        self._utterances = Utterances(sound)
        # A recording that is not paced waits for its words, and so gives the same events on every run.
        threaded = not summary_builder and (settings.live if settings.realtime is None else settings.realtime)
        self._backlog = Backlog(self._transcribe, threaded, "Transcriber")
        self._untold: deque[tuple[Utterance, Words | None, Track | None]] = deque(maxlen=MAX_UNTOLD)
        self._given_up, self._reported, self._behind = 0, 0, False

    def hear(self, time: float, speech: Speech | None) -> None:
        """Take the voice channel's turn, after the tracker has."""
        if self._models.transcriber:
            self._submit(time, self._utterances.follow(time, speech))

    def end_utterance(self, time: float) -> None:
        self._submit(time, self._utterances.finish())

    def drop_utterance(self) -> None:
        self._utterances.drop()

    def read(self, text: str, context: Sequence[str], start: float, end: float) -> tuple[Utterance, Words | None]:
        """Any thread may call this."""
        reading, words = self._models.reader.read(text, context), None
        if reading.scores:
            shown = self._settings.explain and self._settings.transcripts and reading.label != "neutral"
            weightiest = tuple(self._models.reader.weightiest(text, context)) if shown else ()
            scores = np.array([reading.scores[label] for label in LABELS])
            words = Words(Evidence(scores / scores.sum(), 1.0), weightiest, complaint_score(reading))
        return Utterance(text, round(start, 2), round(end, 2), None, reading), words

    def add(self, utterance: Utterance, words: Words | None, speaker: Track | None) -> None:
        self._untold.append((utterance, words, speaker))

    @property
    def ready(self) -> bool:
        """Whether words are waiting for the next reading."""
        return bool(self._untold) or self._backlog.ready

    def wait(self) -> None:
        self._backlog.wait()

    def hand_out(self, time: float) -> None:
        """Before a reading: give the words that are ready to those who said them."""
        for (_, speaker), heard in self._backlog.take():
            if speaker:
                speaker.awaited -= 1
            if heard:
                self.add(*heard, speaker)
        for utterance, words, speaker in self._untold:
            if speaker and words:
                speaker.read(time, words)
            if self._summary_builder:
                self._summary_builder.read(utterance.text if self._settings.transcripts else None, words)

    def report(self, time: float) -> tuple[list[Utterance], list[Event]]:
        """The utterances that were handed out, and their events. Call it after the tracker has given out ids."""
        said = [replace(utterance, id=speaker.id if speaker else None) for utterance, _, speaker in self._untold]
        self._untold.clear()
        events = self._news(time)
        if self._settings.transcripts:
            events += [Transcript(time, it.id, it.start, it.end, it.text, it.reading.label) for it in said]
        return said, events

    def forget(self) -> None:
        self._utterances.drop()
        self._untold.clear()
        for piece, _ in self._backlog.clear():
            piece.samples.fill(0)

    def _submit(self, time: float, piece: Piece | None) -> None:
        if piece is None:
            return
        if speaker := self._tracker.speaker_of(piece.start, piece.end, time):
            speaker.awaited += 1
        if given_up := self._backlog.add((piece, speaker)):
            self._given_up += 1
            given_up[0].samples.fill(0)
            if given_up[1]:
                given_up[1].awaited -= 1

    def _transcribe(self, job: tuple[Piece, Track | None]) -> tuple[Utterance, Words | None] | None:
        assert self._models.transcriber
        text = self._models.transcriber.transcribe(job[0].samples)
        job[0].samples.fill(0)
        return self.read(text, (), job[0].start, job[0].end) if text else None

    def _news(self, time: float) -> list[Event]:
        if self._given_up > self._reported:
            self._reported, self._behind = self._given_up, True
            message = (
                f"Transcription is not keeping up: {self._given_up} utterances were left out so far."
                " Free the processor, or raise `threads`."
            )
            return [Status(time, "words", "overloaded", message, self._given_up)]
        if self._behind and self._backlog.idle:
            self._behind = False
            return [Status(time, "words", "ok", "Transcription is keeping up again.", self._given_up)]
        return []
