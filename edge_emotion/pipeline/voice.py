"""The pipeline's stage for sound: keep its last seconds, and read the speech in them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from edge_emotion.capture.clipping import is_clipped
from edge_emotion.capture.conditioning import replace_bad_samples
from edge_emotion.evidence import Speech, VoiceActivity
from edge_emotion.perception.echo.canceller import EchoCanceller
from edge_emotion.perception.voice.activity import ActivityMeter
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.prosody import ProsodyMeter
from edge_emotion.perception.voice.reader import VoiceReader
from edge_emotion.perception.voice.room import Room
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.pipeline.device_status import DeviceStatus, Fault
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import Timer
from edge_emotion.settings import Settings
from edge_emotion.tracking.turns.finder import Turn

KEEP_SECONDS = 16.0
"""With `words`, the sound must reach back over the longest turn."""
WARNING_SECONDS = 10.0
"""Broken samples are reported once in this long."""
CLIPPING_SECONDS = 2.0
"""How much of the latest sound is checked for clipping."""
MIN_CLIPPING_SPEECH_SECONDS = 0.6
"""One vowel alone can look like a clipped sound."""
CLIPPED = Fault(
    "clipped",
    "The sound is clipped, so calm voices may be misread. Turn the microphone's gain down.",
    "The sound is no longer clipped.",
    clear_seconds=10.0,
)


class VoiceStage:
    """Turns samples into speech and its emotion. The words stage cuts its utterances from the same `sound`."""

    def __init__(self, settings: Settings, bundle: Bundle, outbox: Outbox, timed: Timer) -> None:
        self.sound = SoundTimeline(KEEP_SECONDS if settings.words else 0.0)
        self._outbox = outbox
        self._new_reader = partial(VoiceReader, bundle, timed, settings.voice_baseline)
        self._reader = self._new_reader()
        self._prosody = ProsodyMeter(self.sound) if settings.explain else None
        self._activity = ActivityMeter(self.sound)
        self.room = Room(self.sound)
        self._responds = settings.respond
        self.echo: EchoCanceller | None = None
        """There is none until the device has played something."""
        self.listened = -math.inf
        """The time up to which the sound has been read."""
        self._warned = -math.inf
        self.status = DeviceStatus("microphone", [CLIPPED], outbox)

    def replace_bad_samples(self, samples: np.ndarray, time: float) -> None:
        """Silence broken samples in place, and give a status unless one was given lately."""
        warning = replace_bad_samples(samples)
        if warning and time - self._warned > WARNING_SECONDS:
            self._warned = time
            self._outbox.add_status("microphone", "bad_samples", warning)

    def add_playback(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        self.echo = self.echo or EchoCanceller()
        self.echo.reference.write(samples, sample_rate, time)

    def without_echo(self, samples: np.ndarray, sample_rate: int, time: float) -> list[tuple[np.ndarray, int, float]]:
        """The sound to write for these samples, each part with its rate and time. While the device speaks, it lags."""
        if self.echo is None:
            return [(samples, sample_rate, time)]
        parts = self.echo.process(samples, sample_rate, time, partial(self.room.least_voice_db, self.listened))
        for part in parts:
            if part.silenced:
                self.room.leave_out(part.time, part.time + len(part.samples) / SAMPLE_RATE)
        return [(part.samples, SAMPLE_RATE, part.time) for part in parts]

    def listen(self, time: float, since: float, last: bool = False) -> tuple[VoiceActivity | None, Speech | None]:
        """The latest sound's activity, and the speech of the turn that began after `since`, if it is going on.

        `last` says that no sound follows.
        """
        self.listened = min(time, self.sound.end)
        self.room.follow(time)
        window = self.sound.window(time)
        speech = self._reader.listen(*window, last, since) if window else None
        self._report_clipping(time, speech)
        activity = self._activity.measure(*window, self._reader.gate) if window else None
        if activity and self._responds and activity.speech.any():
            # Other talk must not hold open the turn of someone who waits for a reply.
            times = (activity.first + 0.5 + np.arange(len(activity.speech))) * activity.STEP_SECONDS
            activity = replace(activity, speech=activity.speech & ~self.room.is_drowned(times))
        return activity, self._prosody.measure(time, speech) if self._prosody else speech

    @property
    def is_active(self) -> bool:
        """Whether the gate ran on the sound that was last read."""
        return self._reader.gate is not None

    def read_turn(self, turn: Turn) -> Speech | None:
        """The end of a turn that has just ended, with nothing of the next."""
        window = self.sound.window(turn.until)
        return self._reader.listen(*window, last=True, since=turn.since) if window else None

    def _report_clipping(self, time: float, speech: Speech | None) -> None:
        if speech and speech.spoken and speech.seconds >= MIN_CLIPPING_SPEECH_SECONDS:
            self.status.update(CLIPPED, time, is_clipped(self.sound.samples(time - CLIPPING_SECONDS, time)))

    def level_db(self, time: float) -> float | None:
        level = self.sound.level_db(time)
        return None if level is None else round(level, 1)

    def forget(self) -> None:
        """Wipe the sound, and all that the reader has learned from it, such as the site's baseline."""
        self.sound.wipe()
        self.status.forget()
        self._activity = ActivityMeter(self.sound)
        self.room = Room(self.sound)
        self.echo = None
        self._reader = self._new_reader()
