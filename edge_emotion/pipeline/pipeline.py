"""The way of the data, from media to results. Devices, files and host programs all feed this one pipeline.

    push_frame -> FaceStage  -> Sighting -+                          +-> Responder -+
    push_audio -> VoiceStage -> Speech   -+-> Tracker -> results ----+--------------+-> PrivacyFilter -> the caller
    push_text  -> WordsStage -> Words    -+

Pixels and samples stay inside the stages. `Hearing` cuts the speech into turns, and with `words` has each transcribed.
"""

import math
from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from edge_emotion.capture.conditioning import to_float
from edge_emotion.events import Reading
from edge_emotion.perception import specs
from edge_emotion.pipeline.details import Details
from edge_emotion.pipeline.faces import FaceStage, Picture, Viewfinder
from edge_emotion.pipeline.microphones import Microphones
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import FRAME_LEAD_SECONDS, SCHEDULED_STEPS, Scheduler
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.privacy.filter import PrivacyFilter
from edge_emotion.results import PipelineResult
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.visits import is_visiting

if TYPE_CHECKING:
    from edge_emotion.replies.responder import Responder


class Pipeline:
    """Turns frames, sound and text into one stream of results.

    Times are seconds on the stream's timeline. Each method returns the results that have come since the last call,
    as far as the privacy filter lets them out.
    """

    def __init__(
        self,
        settings: Settings,
        bundle: Bundle | None = None,
        *,
        words_models: WordsModels | None = None,
        responder: "Responder | None" = None,
        viewfinder: Viewfinder | None = None,
        action_units: bool = False,
        still: bool = False,
        edited: bool = False,
        timed: Timer = UNTIMED,
    ) -> None:
        """`action_units` cost work, and so are asked for.

        `still` says that the one frame is a photograph, and `edited` that the frames are a file's, which may have cuts.
        """
        bundle = bundle or Bundle.of(settings)
        words_models = words_models or WordsModels(settings, bundle)
        fusion_model = specs.fusion_model(bundle)
        self.backend = bundle.backend
        self.responder = responder
        self.scheduler = Scheduler({step: getattr(settings, f"{step}_hz") for step in SCHEDULED_STEPS})
        self._outbox = Outbox(self.scheduler)
        self._tracker = Tracker(settings, fusion_model)
        edited = edited or not settings.live
        self.faces = FaceStage(
            settings, bundle, self.scheduler, self._outbox, timed, viewfinder, action_units, still, edited
        )
        self._details = Details(settings, fusion_model)
        new_voice = partial(VoiceStage, settings, bundle, self._outbox, timed)
        self._microphones = Microphones(settings, new_voice, words_models, self._tracker, self._details, self._outbox)
        self._hearing = self._microphones.first
        self.voice = self._hearing.voice
        host_speaks = responder is not None and responder.host_speaks
        self._filter = PrivacyFilter(settings, partial(is_visiting, settings=settings), host_speaks)
        self._captured: float | None = None
        """When the newest media was captured, by the wall clock, if no reading has used it yet."""
        self._prepared = -math.inf
        """The time of the last reading that the sound was read for."""

    # The way of the data

    def push_frame(self, picture: Picture, time: float, age: float = 0.0) -> list[PipelineResult]:
        """Take a frame that was captured `age` seconds ago."""
        captured = perf_counter() - age
        results = self.advance(time - FRAME_LEAD_SECONDS)
        self.faces.count_frame(time)
        sightings = self.faces.look(picture, time)
        if not self.faces.blind:
            self._filter.see_picture(time)
            for hearing in self._microphones:
                hearing.see_picture(time)
        if sightings is None:  # This frame was skipped. Delay the reading until the next frame is processed.
            self._details.skip_frame(time)
            self._details.add_samples(self.faces.sample(picture, time))
            return results
        self._captured = captured
        if self.faces.is_after_cut:
            self._end_shot(time)
        self._details.see(time, self._tracker.see(time, sightings), sightings)
        self._details.add_samples(self.faces.sample(picture, time))
        return results + self.advance(time)

    def push_audio(self, samples: np.ndarray, sample_rate: int, time: float, age: float = 0.0) -> list[PipelineResult]:
        """Take sound whose first sample is at `time`. Frames of the same stretch may still follow."""
        captured = perf_counter() - age
        now = time + len(samples) / sample_rate + age
        for block, block_rate, block_age in self.responder.take_played() if self.responder else ():
            self.push_playback(block, block_rate, now - block_age)
        for first in range(0, len(samples), sample_rate):  # A second at a time, so that the buffer never overflows.
            start = time + first / sample_rate
            self._make_readings(start - FRAME_LEAD_SECONDS)
            self._store_sound(to_float(samples[first : first + sample_rate]), sample_rate, start)
            self._captured = captured
        return self._release()

    def push_playback(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Take what the device itself plays from `time` on, so that it is taken out of the microphone's sound."""
        self.voice.add_playback(np.nan_to_num(to_float(samples)).clip(-1, 1), sample_rate, time)

    def push_text(
        self, text: str, time: float, id: str | None = None, context: Sequence[str] = ()
    ) -> list[PipelineResult]:
        """Take words that the host transcribed. They join the next reading. Raises before it changes anything."""
        named = None if id is None else self._tracker.named(id)
        said = self._hearing.words.read(text, context, time)
        self._make_readings(time - FRAME_LEAD_SECONDS)
        if said.words:
            author = named or self._hearing.speakers.author_of(time, max(time, self.scheduler.time))
            self._hearing.words.add(said, author)
        return self._release()

    def advance(self, time: float) -> list[PipelineResult]:
        """Let time pass, and make the readings that are due by then: ten for each second."""
        self._make_readings(time)
        return self._release()

    def listen_ahead(self) -> None:
        """Read the sound for the next reading now, so that its frame does not wait for the voice models."""
        self._prepare_reading(self.scheduler.next_reading)

    @property
    def has_listened_ahead(self) -> bool:
        """Whether the sound for the next reading has been read."""
        return self._prepared >= self.scheduler.next_reading

    @property
    def hears_something(self) -> bool:
        """Whether the sound that was last read was more than silence or a steady noise."""
        return any(hearing.voice.is_active for hearing in self._microphones)

    def _prepare_reading(self, time: float) -> None:
        if time > self._prepared:
            self._prepared = time
            is_voices_turn = self.scheduler.due("voice", time)
            for hearing in self._microphones:
                hearing.prepare_reading(time, is_voices_turn)

    def _make_readings(self, until: float) -> None:
        for time in self.scheduler.ticks(until):
            captured = self._captured or perf_counter()
            self._captured = None
            self._prepare_reading(time)
            for hearing in self._microphones:
                hearing.deliver_words(time)
            events, people = self._tracker.update(time)
            latency_ms = round(1000 * (perf_counter() - captured), 1)
            frame_rate = self.faces.frame_rate(time)
            reading = Reading(time, latency_ms, people, frame_rate, self.voice.level_db(time), self.scheduler.dropped)
            self._outbox.add(*events)
            said = [words for hearing in self._microphones for words in hearing.words.report(time)]
            self._outbox.add(*said, *self._details.completed_by(reading, said), reading)

    def _release(self, ending: bool = False) -> list[PipelineResult]:
        """The one exit: the results so far, and the replies to them, go through the privacy filter."""
        results = self._outbox.take()
        if self.responder:
            listening = self._hearing.listening
            results += self.responder.take(self._filter.for_replies(results), self.scheduler.time, listening, ending)
        return self._filter.apply(results)

    def _store_sound(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        self.voice.replace_bad_samples(samples, time)
        for hearing, part in self._microphones.split(samples, sample_rate):
            hearing.store(part, sample_rate, time)

    def _end_shot(self, time: float) -> None:
        """Nobody's face or turn is carried over a cut."""
        for hearing in self._microphones:
            hearing.end_turn(min(time, self.voice.sound.end))
        self._details.end_shot()
        self._tracker.cut()

    # Ending, pausing and going on

    @property
    def _has_words(self) -> bool:
        return any(hearing.words.ready for hearing in self._microphones)

    def advance_for_words(self, until: float = math.inf) -> list[PipelineResult]:
        """If words are waiting for a reading that is due by `until`, make that reading now."""
        if self._has_words and self.scheduler.next_reading <= until:
            self._make_readings(self.scheduler.next_reading)
        return self._release()

    def flush(self) -> list[PipelineResult]:
        """Say that the media has ended. Hears the end of the sound, and waits for its last words."""
        due = self.scheduler.next_reading
        # This takes the voice's next turn, so that the reading which only words get cannot change the voice's result.
        self.scheduler.due("voice", due)
        for hearing in self._microphones:
            hearing.end_turn(min(self.voice.sound.end, due))
            hearing.words.wait()
        if self._has_words or self._details.utterances.needs_reading:
            self._make_readings(due)
        self._outbox.add(*self._details.finish())
        return self._release(ending=True)

    def pause(self) -> list[PipelineResult]:
        """Wipe all that was seen and heard. Everyone leaves."""
        for part in (self.responder, self._microphones, self.faces, self._details):
            if part:
                part.forget()
        self._captured = None
        self._filter.interrupt(self.scheduler.time)
        self._outbox.add(*self._tracker.close(self.scheduler.time))
        return self._release()

    def advance_paused(self, time: float) -> list[PipelineResult]:
        """Let time pass with no readings, as it does during a pause."""
        self.scheduler.pass_without_readings(time)
        return self._filter.advance_paused(self.scheduler.time)

    def close(self) -> list[PipelineResult]:
        """End the stream: everyone leaves, and the last aggregate comes out."""
        try:
            results = self.pause()
        finally:
            if self.responder:
                self.responder.close()
        return results + self._filter.close()

    def take_over(self, old: "Pipeline") -> list[PipelineResult]:
        """End a pipeline that had other settings, and go on with its time, its ids and its visitors."""
        results = old.pause()
        self.scheduler.take_over(old.scheduler)
        self._tracker.entered = old._tracker.entered
        return results + self._filter.take_over(old._filter)
