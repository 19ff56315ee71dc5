"""The pipeline's stage for words: transcribes utterances on a worker thread, and adds each to the next reading."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from edge_emotion.events import LABELS, Event, Status, TextReading, Transcript
from edge_emotion.evidence import Evidence, Speech, Words
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.transcriber import Transcriber
from edge_emotion.perception.words.utterances import LULL_SECONDS, PAUSE_SECONDS, Piece, Utterances
from edge_emotion.pipeline.backlog import Backlog
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.mood import complaint_score
from edge_emotion.tracking.summary import SummaryBuilder
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker

if TYPE_CHECKING:
    from edge_emotion.perception.words.reader import WordsReader

MAX_PENDING = 64
"""The most utterances that can wait for the next reading."""


@dataclass(frozen=True, repr=False)
class Utterance:
    """One thing that someone said, and how its words read. It has no repr, so that it cannot end up in a log."""

    text: str
    start: float
    end: float
    id: str | None
    """Who said it. They may have left since; it is None if there was no room for them."""
    reading: TextReading


class WordsModels:
    """The transcriber and the text model, which pipelines may share, as they are slow to load.

    With `words` off, nothing loads until text is pushed.
    """

    def __init__(self, settings: Settings, bundle: Bundle) -> None:
        self._bundle = bundle
        self._settings = settings
        self.transcriber = Transcriber.of(settings) if settings.words else None
        if settings.words:
            _ = self.reader

    @cached_property
    def reader(self) -> "WordsReader":
        from edge_emotion.perception.words.reader import WordsReader

        return WordsReader.of(self._settings, self._bundle)


@dataclass(eq=False, repr=False)
class _Job:
    """An utterance's sound, waiting for the transcriber."""

    piece: Piece
    speaker: Track | None
    provisional_since: float | None = None
    """When it was cut, if that was at a lull and the gate has not closed since. Until then, it gives no words."""


class WordsStage:
    """Cuts utterances from the sound, has them transcribed and read, and gives the result to their speakers."""

    def __init__(
        self,
        settings: Settings,
        models: WordsModels,
        sound: SoundTimeline,
        tracker: Tracker,
        summary_builder: SummaryBuilder | None,
    ) -> None:
        self._settings = settings
        self._models = models
        self._tracker = tracker
        self._summary_builder = summary_builder
        self._utterances = Utterances(sound)
        # A recording that is not paced waits for its words, and so gives the same events on every run.
        threaded = not summary_builder and (settings.live if settings.realtime is None else settings.realtime)
        # The work does not refer to this stage. A reference cycle would keep the models after the pipeline is gone.
        self._backlog = Backlog(partial(_transcribe, settings, models), threaded, "Transcriber")
        self._pending: deque[tuple[Utterance, Words | None, Track | None]] = deque(maxlen=MAX_PENDING)
        self._head_start: _Job | None = None
        """The job from the latest lull. When a reply waits for the words, their transcription begins there."""
        self._held: list[tuple[_Job, tuple[Utterance, Words | None] | None]] = []
        """That job and its outcome, if it was done before the gate closed."""
        self._dropped = 0
        self._dropped_reported = 0
        self._behind = False

    def hear(self, time: float, speech: Speech | None, brief: bool = False) -> None:
        """Follow the speech gate, and submit any utterance that has ended. Call it after `Tracker.hear`."""
        if self._models.transcriber:
            self._submit(time, self._utterances.follow(time, speech if speech and speech.spoken else None, brief))
        if self._settings.respond:
            self._begin_at_lull(time)

    def end_utterance(self, time: float) -> None:
        self._submit(time, self._utterances.finish())

    def drop_utterance(self) -> None:
        self._head_start = None
        self._utterances.drop()

    def read(self, text: str, context: Sequence[str], start: float, end: float) -> tuple[Utterance, Words | None]:
        return _read(self._settings, self._models, text, context, start, end)

    def add(self, utterance: Utterance, words: Words | None, speaker: Track | None) -> None:
        self._pending.append((utterance, words, speaker))

    @property
    def ready(self) -> bool:
        """Whether words are waiting for the next reading."""
        return bool(self._pending) or self._backlog.ready or bool(self._held and not self._head_start)

    def wait(self) -> None:
        self._backlog.wait()

    def hand_out(self, time: float) -> None:
        """Before a reading: give the words that are ready to those who said them."""
        done = [*self._held, *self._backlog.take()]
        self._held = [each for each in done if each[0] is self._head_start]
        for job, heard in done:
            if job.provisional_since is not None:
                continue
            if job.speaker:
                job.speaker.awaited -= 1
            if heard:
                self.add(*heard, job.speaker)
        for utterance, words, speaker in self._pending:
            if speaker and words:
                speaker.read(time, words)
            if self._summary_builder:
                self._summary_builder.read(utterance.text if self._settings.transcripts else None, words)

    def report(self, time: float) -> tuple[list[Utterance], list[Event]]:
        """The utterances that were handed out, and their events. Call it after the tracker has given out ids."""
        said = [replace(utterance, id=speaker.id if speaker else None) for utterance, _, speaker in self._pending]
        self._pending.clear()
        events = self._overload_status(time)
        if self._settings.transcripts:
            events += [Transcript(time, it.id, it.start, it.end, it.text, it.reading.label) for it in said]
        return said, events

    def forget(self) -> None:
        self.drop_utterance()
        self._held.clear()
        self._pending.clear()
        for job in self._backlog.clear():
            job.piece.samples.fill(0)

    def _submit(self, time: float, piece: Piece | None) -> None:
        if piece is None:
            return
        if speaker := self._tracker.speaker_of(piece.start, piece.end, time):
            speaker.awaited += 1
        early = self._head_start_at(time)
        self._head_start = None
        if early and piece.end - early.piece.end < LULL_SECONDS:
            early.speaker = speaker
            early.provisional_since = None
            piece.samples.fill(0)
            return
        if dropped := self._backlog.add(_Job(piece, speaker)):
            self._dropped += 1
            dropped.piece.samples.fill(0)
            if dropped.speaker:
                dropped.speaker.awaited -= 1

    def _begin_at_lull(self, time: float) -> None:
        self._head_start = self._head_start_at(time)
        if not self._head_start and self._backlog.idle and (piece := self._utterances.peek_at_lull(time)):
            self._head_start = _Job(piece, None, provisional_since=time)
            self._backlog.add(self._head_start)

    def _head_start_at(self, time: float) -> _Job | None:
        """It holds for less time than the gate takes to close. A gate that is open after that has heard more."""
        job = self._head_start
        if job is None or job.provisional_since is None:
            return None
        return job if round(time - job.provisional_since, 2) <= PAUSE_SECONDS else None

    def _overload_status(self, time: float) -> list[Event]:
        if self._dropped > self._dropped_reported:
            self._dropped_reported = self._dropped
            self._behind = True
            message = (
                f"Transcription is not keeping up: {self._dropped} utterances were left out so far."
                " Free the processor, or raise `threads`."
            )
            return [Status(time, "words", "overloaded", message, self._dropped)]
        if self._behind and self._backlog.idle:
            self._behind = False
            return [Status(time, "words", "ok", "Transcription is keeping up again.", self._dropped)]
        return []


def _transcribe(settings: Settings, models: WordsModels, job: _Job) -> tuple[Utterance, Words | None] | None:
    """The worker thread's job. The sound is wiped as soon as it has been transcribed."""
    assert models.transcriber
    text = models.transcriber.transcribe(job.piece.samples)
    job.piece.samples.fill(0)
    return _read(settings, models, text, (), job.piece.start, job.piece.end) if text else None


def _read(
    settings: Settings, models: WordsModels, text: str, context: Sequence[str], start: float, end: float
) -> tuple[Utterance, Words | None]:
    """Run the text model. There is no evidence in a text that has no words, or is in another language."""
    reading = models.reader.read(text, context)
    words = None
    if reading.scores:
        shown = settings.explain and settings.transcripts and reading.label != "neutral"
        weightiest = tuple(models.reader.weightiest(text, context)) if shown else ()
        scores = np.array([reading.scores[label] for label in LABELS])
        words = Words(Evidence(scores / scores.sum(), 1.0), weightiest, complaint_score(reading))
    return Utterance(text, round(start, 2), round(end, 2), None, reading), words
