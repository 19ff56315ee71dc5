"""The pipeline's stage for words: transcribes utterances on a worker thread, and adds each to the next reading."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from edge_emotion.events import LABELS, Transcript
from edge_emotion.evidence import Evidence, Words
from edge_emotion.perception.voice.loudness import BLOCK, BLOCK_SECONDS, block_levels
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.transcriber import SHORT_SECONDS, Transcriber
from edge_emotion.pipeline.details import speaker_of
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.worker_queue import WorkerQueue
from edge_emotion.results import WordsResult
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.mood import complaint_score
from edge_emotion.tracking.speakers import SpokenTurn
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.turns.finder import Turn

if TYPE_CHECKING:
    from edge_emotion.perception.words.reader import WordsReader

MAX_PENDING = 64
"""The most utterances that can wait for the next reading."""
MISSED_SECONDS = 3.0
BELOW_TURN_DB = 12.0
"""The gate can miss a word between pauses. So sound from that long before a turn, and at most this much fainter, is
transcribed with it, unless it has given words already."""
LEAD_SECONDS = 0.25
"""Before the first loud sound. More would let in the words of a television."""
LULL_SECONDS = 0.2
"""Longer than the gaps within a word, and less than half of the pause that ends a turn."""


@dataclass(frozen=True, repr=False)
class ReadText:
    """A text and how it reads. It has no repr, so that it cannot end up in a log."""

    text: str
    start: float
    end: float
    label: str | None
    words: Words | None
    spoken: SpokenTurn | None = None
    """The turn that it was transcribed from. None for a host's text."""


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

    samples: np.ndarray
    start: float
    turn: Turn
    spoken: SpokenTurn | None = None
    """None if it was cut at a lull, and the turn has not ended there. Until it has, the job gives no words."""


class WordsStage:
    """Cuts each turn from the sound, has it transcribed and read, and gives the result to its speaker."""

    def __init__(self, settings: Settings, models: WordsModels, sound: SoundTimeline, outbox: Outbox) -> None:
        self._settings = settings
        self._models = models
        self._sound = sound
        self._outbox = outbox
        # A recording that is not paced waits for its words, and so gives the same events on every run.
        threaded = settings.live if settings.realtime is None else settings.realtime
        # The work does not refer to this stage. A reference cycle would keep the models after the pipeline is gone.
        self._queue = WorkerQueue(partial(_transcribe, settings, models), threaded, "Transcriber")
        self._pending: deque[tuple[ReadText, Track | None]] = deque(maxlen=MAX_PENDING)
        self._early_job: _Job | None = None
        """The job from the latest lull. When a reply waits for the words, their transcription begins there."""
        self._early_outcome: list[tuple[_Job, ReadText | None]] = []
        """That job and its outcome, if it was done before the turn ended."""
        self._transcribed_until = -math.inf
        self._awaited: list[SpokenTurn] = []
        self._dropped = 0
        self._dropped_reported = 0
        self._behind = False

    def submit(self, spoken: SpokenTurn) -> None:
        """Have a turn that has ended transcribed, if `words` is on."""
        if not self._models.transcriber:
            return
        spoken.await_words()
        self._awaited = [spoken, *(each for each in self._awaited if each.awaits_words)]
        early = self._early_job
        self._early_job = None
        if early and _is_same_talk(early.turn, spoken.turn):
            early.spoken = spoken
            self._transcribed_until = spoken.turn.until
            return
        dropped = self._queue.add(self._job_for(spoken.turn, spoken))
        self._transcribed_until = spoken.turn.until
        if dropped:
            dropped.samples.fill(0)
        if dropped and dropped.spoken:
            self._dropped += 1
            dropped.spoken.stop_awaiting_words()

    def follow(self, time: float, turn: Turn | None) -> None:
        """Take the turn that is going on. When a reply waits for the words, their transcription begins at a lull."""
        if self._early_job and not (turn and _is_same_talk(self._early_job.turn, turn)):
            self._early_job = None
        if self._early_job or not (self._settings.respond and self._models.transcriber and self._queue.idle):
            return
        if turn and min(time, self._sound.end) - turn.end >= LULL_SECONDS:
            self._early_job = self._job_for(turn)
            self._queue.add(self._early_job)

    def read(self, text: str, context: Sequence[str], time: float) -> ReadText:
        return _read(self._settings, self._models, text, context, time, time)

    def add(self, said: ReadText, speaker: Track | None) -> None:
        self._pending.append((said, speaker))

    @property
    def ready(self) -> bool:
        """Whether words are waiting for the next reading."""
        return bool(self._pending) or self._queue.ready or bool(self._early_outcome and not self._early_job)

    @property
    def awaited(self) -> bool:
        """Whether words that were said to the device are still being transcribed."""
        return any(each.awaits_words and each.addressed for each in self._awaited)

    def wait(self) -> None:
        self._queue.wait()

    def deliver_transcripts(self, time: float, speaker_of_words: Callable[[SpokenTurn], Track | None]) -> None:
        """Before a reading: give the words that are ready to those who said them."""
        done = [*self._early_outcome, *self._queue.take()]
        self._early_outcome = [each for each in done if each[0] is self._early_job]
        for job, said in done:
            if job.spoken is None:
                continue
            job.spoken.stop_awaiting_words()
            if said:
                self.add(replace(said, spoken=job.spoken), speaker_of_words(job.spoken))
            elif self._transcribed_until == job.spoken.turn.until and job.turn.until - job.start < MISSED_SECONDS:
                self._transcribed_until = job.start  # A word or two may be understood with what follows them.
        for said, speaker in self._pending:
            if speaker and said.words:
                speaker.read(time, said.words)

    def report(self, time: float) -> list[WordsResult]:
        """The words that were delivered. Call it after the tracker has given out ids. Their events go to the outbox."""
        self._report_overload()
        results = []
        for said, track in self._pending:
            speaker = speaker_of(track)
            self._outbox.add(Transcript(time, speaker.id, said.start, said.end, said.text, said.label))
            result = WordsResult(said.start, said.end, speaker, said.text, said.words)
            if spoken := said.spoken:
                result = replace(result, addressed=spoken.addressed, near=spoken.near, may_be_echo=spoken.may_be_echo)
            results.append(result)
        self._pending.clear()
        return results

    def forget(self) -> None:
        self._early_job = None
        self._early_outcome.clear()
        self._awaited.clear()
        self._pending.clear()
        for job in self._queue.clear():
            job.samples.fill(0)

    def _job_for(self, turn: Turn, spoken: SpokenTurn | None = None) -> _Job:
        earliest = max(turn.start - MISSED_SECONDS, min(self._transcribed_until, turn.since))
        samples = self._sound.samples(earliest, turn.until)
        levels = block_levels(samples)
        first = min(max(round((turn.start - earliest) / BLOCK_SECONDS), 0), len(levels) - 1)
        loud = np.flatnonzero(levels[:first] > levels[first:].max() - BELOW_TURN_DB)
        skipped = max(int(loud[0] if len(loud) else first) - round(LEAD_SECONDS / BLOCK_SECONDS), 0)
        samples[: skipped * BLOCK] = 0
        return _Job(samples[skipped * BLOCK :], earliest + skipped * BLOCK_SECONDS, turn, spoken)

    def _report_overload(self) -> None:
        if self._dropped > self._dropped_reported:
            self._dropped_reported = self._dropped
            self._behind = True
            message = (
                f"Transcription is not keeping up: {self._dropped} utterances were left out so far."
                " Free the processor, or raise `threads`."
            )
            self._outbox.add_status("words", "overloaded", message, self._dropped)
        elif self._behind and self._queue.idle:
            self._behind = False
            self._outbox.add_status("words", "ok", "Transcription is keeping up again.", self._dropped)


def _is_same_talk(early: Turn, later: Turn) -> bool:
    """Whether nothing has been said since a turn was cut at a lull."""
    return early.since == later.since and abs(later.end - early.end) < LULL_SECONDS / 2


def _transcribe(settings: Settings, models: WordsModels, job: _Job) -> ReadText | None:
    """The worker thread's job. The sound is wiped as soon as it has been transcribed."""
    assert models.transcriber
    text = models.transcriber.transcribe(job.samples, short=job.turn.end - job.turn.start < SHORT_SECONDS)
    job.samples.fill(0)
    return _read(settings, models, text, (), job.turn.start, job.turn.end) if text else None


def _read(
    settings: Settings, models: WordsModels, text: str, context: Sequence[str], start: float, end: float
) -> ReadText:
    """Run the text model. There is no evidence in a text that has no words, or is in another language."""
    reading = models.reader.read(text, context)
    words = None
    if reading.scores:
        shown = settings.explain and settings.transcripts and reading.label != "neutral"
        weightiest = tuple(models.reader.weightiest(text, context)) if shown else ()
        scores = np.array([reading.scores[label] for label in LABELS])
        words = Words(Evidence(scores / scores.sum(), 1.0), weightiest, complaint_score(reading))
    return ReadText(text, round(max(start, 0.0), 2), round(end, 2), reading.label, words)
