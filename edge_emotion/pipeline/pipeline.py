"""The way of the data, from media to events. Devices, files and host programs all feed this one pipeline.

    push_frame -> FaceStage  -> Sighting -+
    push_audio -> VoiceStage -> Speech   -+-> Tracker -> events -> Aggregator, in that privacy mode -> the caller
    push_text  -> WordsStage -> Words    -+

Pixels and samples stay inside the stages. With `words` on, the words stage also transcribes the voice stage's sound.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from edge_emotion.capture.conditioning import to_float
from edge_emotion.errors import InputError
from edge_emotion.events import Event, Reading
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.perception import specs
from edge_emotion.pipeline.faces import FaceStage, Picture, Viewfinder
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import READINGS_PER_SECOND, Scheduler
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.pipeline.words import Utterance, WordsModels, WordsStage
from edge_emotion.privacy.aggregation import Aggregator
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import SummaryBuilder
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.visits import is_visiting

FRAME_LEAD_SECONDS = 0.075
"""A frame may still count for a reading that was due this little before it."""
SCHEDULED = ("detect", "follow", "expression", "voice")
"""The steps that take turns, each at the rate of its `_hz` setting."""


class FollowedFace(NamedTuple):
    """One face in one frame: whose it is, what was read of it, and where it lies in the picture's pixels."""

    track: Track
    sighting: Sighting
    units: np.ndarray | None


class Pipeline:
    """Turns frames, sound and text into events.

    Times are seconds on the stream's timeline. A method returns the events that it gave rise to, as far as the
    privacy mode lets them out. A `summary_builder` is given the same evidence as the tracker.
    """

    def __init__(
        self,
        settings: Settings,
        bundle: Bundle | None = None,
        summary_builder: SummaryBuilder | None = None,
        timed: Timer = UNTIMED,
        words_models: WordsModels | None = None,
        action_units: bool = False,
    ) -> None:
        bundle = bundle or Bundle.of(settings)
        words_models = words_models or WordsModels(settings, bundle)
        self.backend = bundle.backend
        self._scheduler = Scheduler({step: getattr(settings, f"{step}_hz") for step in SCHEDULED})
        self._tracker = Tracker(settings, specs.fusion_model(bundle))
        self._outbox = Outbox(self._scheduler)
        self._faces = FaceStage(settings, bundle, self._scheduler, self._outbox, timed, None, action_units)
        self._voice = VoiceStage(settings, bundle, self._outbox, timed, False)
        self._words = WordsStage(settings, words_models, self._voice.sound, self._tracker, summary_builder)
        self._aggregator = _aggregator_for(settings)
        self._summary_builder = summary_builder
        self._utterance_watcher: Callable[[Utterance], None] | None = None
        self._face_watcher: Callable[[float, list[FollowedFace]], None] | None = None
        self._speech_watcher: Callable[[float, Speech | None], None] | None = None
        self._deaf = False
        self._dropped = 0
        self._time = 0.0
        self._captured: float | None = None
        """When the newest media was captured, by the wall clock, if no reading has used it yet."""

    # The way of the data

    def push_frame(self, picture: Picture, time: float, age: float = 0.0) -> list[Event]:
        """Take a frame that was captured `age` seconds ago."""
        captured = perf_counter() - age
        events = self.advance(time - FRAME_LEAD_SECONDS)
        self.count_frame(time)
        sightings = self._faces.look(picture, time)
        if self._aggregator and not self._faces.black:
            self._aggregator.see_picture(time)
        if sightings is None:
            return events  # A reading that is due waits for the next look, and is the fresher for it.
        self._captured = captured
        self._tracker.see(time, sightings)
        if self._face_watcher:
            self._face_watcher(time, self._followed(sightings))
        if self._summary_builder:
            self._summary_builder.see(time, sightings)
        return events + self.advance(time)

    def push_audio(self, samples: np.ndarray, sample_rate: int, time: float, age: float = 0.0) -> list[Event]:
        """Take sound whose first sample is at `time`. Frames of the same stretch may still follow."""
        captured = perf_counter() - age
        events: list[Event] = []
        for first in range(0, len(samples), sample_rate):  # A second at a time, so that the buffer never overflows.
            start = time + first / sample_rate
            events += self.advance(start - FRAME_LEAD_SECONDS)
            events += self._store_sound(to_float(samples[first : first + sample_rate]), sample_rate, start)
            self._captured = captured
        return events

    def push_text(self, text: str, time: float, id: str | None = None, context: Sequence[str] = ()) -> list[Event]:
        """Take words that the host transcribed. They join the next reading. Raises before it changes anything."""
        named = self._person_named(id)
        utterance, words = self._words.read(text, context, time, time)
        events = self.advance(time - FRAME_LEAD_SECONDS)
        if words:
            self._words.add(utterance, words, named or self._tracker.author_of(time, max(time, self._time)))
        return events

    def advance(self, time: float) -> list[Event]:
        """Let time pass, and make the readings that are due by then: ten for each second."""
        events = self._let_out(self._outbox.take())
        for tick in self._scheduler.ticks(time):
            events += self._let_out(self._read(tick))
        return events

    def _read(self, time: float) -> list[Event]:
        """Make one reading: listen, hand out the words that are ready, and have the tracker describe everyone."""
        captured = self._captured or perf_counter()
        self._captured = None
        if self._scheduler.due("voice", time):
            self._listen(time)
        self._words.hand_out(time)
        changes, people = self._tracker.update(time)
        utterances, transcripts = self._words.report(time)
        latency_ms = round(1000 * (perf_counter() - captured), 1)
        frame_rate = self._faces.frame_rate(time)
        reading = Reading(time, latency_ms, people, frame_rate, self._voice.level_db(time), self._dropped)
        self._time = self._scheduler.time = time
        if watcher := self._utterance_watcher:
            for utterance in utterances:
                watcher(utterance)
        return [*self._outbox.take(), *changes, *transcripts, reading]

    def _listen(self, time: float, last: bool = False) -> None:
        speech = self._voice.listen(time, last)
        self._tracker.hear(time, speech)
        if self._speech_watcher:
            self._speech_watcher(time, speech)
        if self._summary_builder:
            self._summary_builder.hear(time, speech)
        if self._deaf:
            self._words.drop_utterance()
        self._words.hear(time, speech, self._voice.brief)

    def _let_out(self, events: list[Event]) -> list[Event]:
        """The one exit for events about people. In privacy mode `aggregate`, only counts and statuses pass."""
        return self._aggregator.filter(events) if self._aggregator else events

    def _store_sound(self, samples: np.ndarray, sample_rate: int, time: float) -> list[Event]:
        self._voice.replace_bad_samples(samples, time)
        if self._deaf:
            self._voice.sound.write(np.zeros_like(samples), sample_rate, time)
            self._words.drop_utterance()
        else:
            if not self._voice.sound.continues(samples, sample_rate, time):
                self._words.end_utterance(self._time)
            self._voice.sound.write(samples, sample_rate, time)
        return self._let_out(self._outbox.take())

    def _followed(self, sightings: list[Sighting]) -> list[FollowedFace]:
        return [
            FollowedFace(track, sighting, units)
            for sighting, units in zip(sightings, self._faces.units, strict=False)
            if (track := self._tracker.track_of(sighting))
        ]

    def _person_named(self, id: str | None) -> Track | None:
        if id is None:
            return None
        if track := self._tracker.named(id):
            return track
        raise InputError(f"Nobody has the id {id!r:.40}. Give that of someone in the latest reading, or none.")

    # Ending, pausing and going on

    def report_words(self, until: float = math.inf) -> list[Event]:
        """If words are waiting for a reading that is due by `until`, make that reading now."""
        due = self.next_reading
        return self.advance(due) if self._words.ready and due <= until else []

    def flush(self) -> list[Event]:
        """Say that the sound has ended. Hears its end, waits for its last words, and gives them a reading."""
        # This takes the voice's next turn, so that the reading which only words get cannot change the voice's result.
        self._scheduler.due("voice", self.next_reading)
        if self.sound_end > self._time:
            self._listen(min(self.sound_end, self.next_reading), last=True)
        if not self._deaf:
            self._words.end_utterance(self._time)
        self._words.wait()
        return self.report_words()

    def forget(self) -> list[Event]:
        """Wipe all that was seen and heard. Everyone leaves."""
        self._words.forget()
        self._voice.forget()
        self._faces.forget()
        self._captured = None
        if self._aggregator:
            self._aggregator.interrupt()
        return self._let_out(self._tracker.close(self._time))

    def pass_paused(self, time: float) -> list[Event]:
        """Let time pass with no readings, as it does during a pause."""
        self._scheduler.skip_to(time)
        self._time = max(self._time, round(self.next_reading - 1 / READINGS_PER_SECOND, 1))
        return self._aggregator.pass_paused(self._time) if self._aggregator else []

    def close(self) -> list[Event]:
        """End the stream: everyone leaves, and the last aggregate comes out."""
        events = self.forget()
        return events + self._aggregator.close() if self._aggregator else events

    def take_over(self, old: "Pipeline") -> list[Event]:
        """End a pipeline that had other settings, and go on with its time, its ids, its watchers and its bucket."""
        events = old.forget()
        self._scheduler.skip_to(old.next_reading)
        self._tracker.entered = old._tracker.entered
        self._time = old._time
        self._dropped = old._dropped
        self._deaf = old._deaf
        self._faces._viewfinder = old._faces._viewfinder
        self._scheduler.time = old._time
        self._utterance_watcher = old._utterance_watcher
        if self._aggregator and old._aggregator:
            events += self._aggregator.take_over(old._aggregator)
        return events

    # Steering

    def watch_pictures(self, watcher: Viewfinder | None) -> None:
        """Show `watcher` each grey, masked picture that is looked at. None stops that."""
        self._faces._viewfinder = watcher

    def watch_utterances(self, watcher: Callable[[Utterance], None] | None) -> None:
        """Tell `watcher` each utterance as it joins a reading, on the caller's thread, whatever `transcripts` says."""
        self._utterance_watcher = watcher

    def watch_faces(self, watcher: Callable[[float, list[FollowedFace]], None] | None) -> None:
        """Tell `watcher` the time and the faces of each frame that is looked at."""
        self._face_watcher = watcher

    def watch_speech(self, watcher: Callable[[float, Speech | None], None] | None) -> None:
        """Tell `watcher` the time and the result of each of the voice model's turns."""
        self._speech_watcher = watcher

    def set_deaf(self, deaf: bool) -> None:
        """While deaf, sound is dropped as it comes, so that the device does not read its own voice."""
        self._deaf = deaf

    def set_slowdown(self, slowdown: float) -> None:
        """Divide the models' rates by this. Readings keep theirs."""
        self._scheduler.slowdown = slowdown

    def count_frame(self, time: float) -> None:
        """Take note of a frame for the frame rate, even if it is not pushed."""
        self._faces.count_frame(time)
        if self._summary_builder:
            self._summary_builder.frames += 1

    def count_dropped(self, count: int) -> None:
        """Take note of frames that a live source gave up to stay on time."""
        self._dropped += count

    def drop_readings_before(self, time: float) -> None:
        """Give up the readings that were due before this time, and count them as dropped."""
        self._dropped += self._scheduler.skip_to(time)

    # Where it stands

    @property
    def time(self) -> float:
        """The time of the latest reading."""
        return self._time

    @property
    def next_reading(self) -> float:
        return self._scheduler.next_tick

    @property
    def next_look(self) -> float:
        """No frame before this time will be looked at."""
        return self._faces.next_look

    @property
    def sound_end(self) -> float:
        """The time just after the newest sample."""
        return self._voice.sound.end

    @property
    def dropped(self) -> int:
        """How many frames and readings were given up to stay on time."""
        return self._dropped

    @property
    def slowdown(self) -> float:
        return self._scheduler.slowdown


def _aggregator_for(settings: Settings) -> Aggregator | None:
    if settings.privacy != "aggregate":
        return None
    return Aggregator(settings.bucket_seconds, settings.min_visitors, partial(is_visiting, settings=settings))
