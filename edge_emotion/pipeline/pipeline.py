"""The way of the data, from pushed media to events. Devices, files and host programs all feed this."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np

from edge_emotion.capture.conditioning import mend, to_float, to_grey
from edge_emotion.errors import InputError
from edge_emotion.events import Event, Reading, Status
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.perception.voice.prosody import ProsodyMeter
from edge_emotion.perception.voice.reader import VoiceReader
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.utterances import KEEP_SECONDS
from edge_emotion.pipeline.scheduler import READINGS_PER_SECOND, Scheduler
from edge_emotion.pipeline.words import Utterance, WordsModels, WordsPath
from edge_emotion.privacy.mask import masked
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import SummaryBuilder
from edge_emotion.tracking.tracker import Tracker

FRAME_LEAD_SECONDS = 0.075
"""A frame may still count for a reading that was due this little before it."""
COMPLAINT_SECONDS = 10.0


class Pipeline:
    """Every method takes a time on the stream's timeline and returns the events that it gave rise to."""

    def __init__(
        self,
        settings: Settings,
        bundle: Bundle | None = None,
        summary_builder: SummaryBuilder | None = None,
        after: "Pipeline | None" = None,
        timed: Timer = UNTIMED,
        words_models: WordsModels | None = None,
    ) -> None:
        """With `after`, times and ids go on from where that pipeline stands."""
        bundle = bundle or Bundle.of(settings)
        self.scheduler = Scheduler(
            {stage: getattr(settings, f"{stage}_hz") for stage in ("detect", "follow", "expression", "voice")}
        )
        self.dropped = 0
        """Frames and readings that a live source gave up to stay on time."""
        self.deaf = False
        """While set, sound is dropped as it comes, so that the device does not read its own voice."""
        self.on_look: Callable[[np.ndarray], None] | None = None
        """Is shown each grey, masked picture that is looked at. Only the preview sets it."""
        self.on_utterance: Callable[[Utterance], None] | None = None
        """Is told each utterance as its words join a reading, on the caller's thread, whatever `transcripts` says."""
        units = UnitsReader(bundle, settings.threads) if settings.explain else None
        self._faces, self._voice = FaceReader(bundle, settings.max_people, timed, units), VoiceReader(bundle, timed)
        self.backend = bundle.backend
        self._sound, self._tracker = SoundTimeline(KEEP_SECONDS * settings.words), Tracker(settings)
        self._prosody = ProsodyMeter(self._sound) if settings.explain else None
        words_models = words_models or WordsModels(settings, bundle)
        self._words = WordsPath(settings, words_models, self._sound, self._tracker, summary_builder)
        self._summary_builder = summary_builder
        self._observers: list[Tracker | SummaryBuilder] = (
            [self._tracker, summary_builder] if summary_builder else [self._tracker]
        )
        self._frame_times: deque[float] = deque(maxlen=30)
        self._captured: float | None = None
        """When the newest media was captured, by the wall clock, if no reading has used it yet."""
        self._time, self._complained = 0.0, -math.inf
        self._mask = settings.mask
        if after:
            self.scheduler.skip_to(after.scheduler.next_tick)
            self._time, self.dropped, self._tracker.entered = after.time, after.dropped, after._tracker.entered

    def push_frame(self, picture: np.ndarray | Callable[[], np.ndarray], time: float, age: float = 0.0) -> list[Event]:
        """A function is called for the picture only if it is looked at. `age` is how long ago it was captured."""
        captured = perf_counter() - age
        events = self.advance(time - FRAME_LEAD_SECONDS)
        self.count_frame(time)
        search = self.scheduler.due("detect", time)
        if not (self.scheduler.due("follow", time) or search):
            return events  # A reading that is due waits for the next look, and is the fresher for it.
        self._captured, sightings = captured, []
        if search or self._faces.following:
            grey = masked(to_grey(picture() if callable(picture) else picture), self._mask)
            if self.on_look:
                self.on_look(grey)
            sightings = self._faces.look(grey, time, search, self.scheduler.due("expression", time))
        for observer in self._observers:
            observer.see(time, sightings)
        return events + self.advance(time)

    def count_frame(self, time: float) -> None:
        """Take note of a frame, for the frame rate."""
        self._frame_times.append(time)
        if self._summary_builder:
            self._summary_builder.frames += 1

    @property
    def next_look(self) -> float:
        """No frame before this time will be looked at."""
        return min(map(self.scheduler.next_turn, ("detect", "follow") if self._faces.following else ("detect",)))

    def push_audio(self, samples: np.ndarray, sample_rate: int, time: float, age: float = 0.0) -> list[Event]:
        """`time` is that of the first sample. Frames of the same stretch may still follow."""
        captured = perf_counter() - age
        events: list[Event] = []
        for start in range(0, len(samples), sample_rate):
            second, begins = to_float(samples[start : start + sample_rate]), time + start / sample_rate
            events += self.advance(begins - FRAME_LEAD_SECONDS)
            if (complaint := mend(second)) and begins - self._complained > COMPLAINT_SECONDS:
                self._complained = begins
                events.append(Status(round(self._time, 3), "microphone", "bad_samples", complaint))
            if not (self.deaf or self._sound.continues(second, sample_rate, begins)):
                self._words.end_utterance(self._time)
            self._sound.write(np.zeros_like(second) if self.deaf else second, sample_rate, begins)
            if self.deaf:
                self._words.drop_utterance()
            self._captured = captured
        return events

    def push_text(self, text: str, time: float, id: str | None = None, context: Sequence[str] = ()) -> list[Event]:
        """Words that the host transcribed, which join the next reading. Raises before it changes anything."""
        named = None if id is None else self._tracker.named(id)
        if id is not None and not named:
            raise InputError(f"Nobody has the id {id!r:.40}. Give that of someone in the latest reading, or none.")
        utterance, words = self._words.read(text, context, time, time)
        events = self.advance(time - FRAME_LEAD_SECONDS)
        if words:
            self._words.add(utterance, words, named or self._tracker.author_of(time, max(time, self._time)))
        return events

    def tell_words(self, until: float = math.inf) -> list[Event]:
        """If words are waiting for a reading that is due by `until`, make it now."""
        due = self.scheduler.next_tick
        return self.advance(due) if self._words.ready and due <= until else []

    def flush(self) -> list[Event]:
        """The sound has ended: wait for its last words, and give them a reading."""
        if not self.deaf:
            self._words.end_utterance(self._time)
        self._words.wait()
        return self.tell_words()

    def advance(self, time: float) -> list[Event]:
        """Let time pass: give the voice its turns, and make the readings that are owed."""
        events: list[Event] = []
        for tick in self.scheduler.ticks(time):
            captured, self._captured = self._captured or perf_counter(), None
            if self.scheduler.due("voice", tick):
                self._listen(tick)
            self._words.join(tick)
            changes, people = self._tracker.update(tick)
            utterances, told = self._words.tell(tick)
            level, latency_ms = self._sound.level_db(tick), round(1000 * (perf_counter() - captured), 1)
            level = None if level is None else round(level, 1)
            events += [*changes, *told, Reading(tick, latency_ms, people, self._frame_rate(tick), level, self.dropped)]
            self._time = tick
            for utterance in utterances:
                if self.on_utterance:
                    self.on_utterance(utterance)
        return events

    def _listen(self, time: float) -> None:
        window = self._sound.window(time)
        speech = self._voice.listen(*window) if window else None
        speech = self._prosody.measure(time, speech) if self._prosody else speech
        for observer in self._observers:
            observer.hear(time, speech)
        if self.deaf:
            self._words.drop_utterance()
        self._words.hear(time, speech)

    def skip_to(self, time: float) -> None:
        """Let time pass with no readings."""
        self.scheduler.skip_to(time)
        self._time = max(self._time, round(self.scheduler.next_tick - 1 / READINGS_PER_SECOND, 1))

    def forget(self) -> list[Event]:
        """Wipe all that was seen and heard. Everyone leaves."""
        self._words.forget()
        self._sound.wipe()
        self._faces.wipe()
        self._frame_times.clear()
        self._captured = None
        return self._tracker.close(self._time)

    @property
    def time(self) -> float:
        """The time of the latest reading."""
        return self._time

    @property
    def sound_end(self) -> float:
        return self._sound.end

    def _frame_rate(self, time: float) -> float | None:
        times = [each for each in self._frame_times if time - each < 2]
        return round((len(times) - 1) / (times[-1] - times[0]), 1) if times and times[-1] > times[0] else None
