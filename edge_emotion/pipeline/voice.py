"""The pipeline's stage for sound: keep its last seconds, and read the speech in them."""

import math

import numpy as np

from edge_emotion.capture.conditioning import mend
from edge_emotion.evidence import Speech
from edge_emotion.perception.voice.prosody import ProsodyMeter
from edge_emotion.perception.voice.reader import VoiceReader
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.utterances import KEEP_SECONDS
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import Timer
from edge_emotion.settings import Settings

WARNING_SECONDS = 10.0
"""Broken samples are reported once in this long."""


class VoiceStage:
    """Turns samples into speech and its emotion. The words stage cuts its utterances from the same `sound`."""

    def __init__(self, settings: Settings, bundle: Bundle, timed: Timer) -> None:
        self.sound = SoundTimeline(KEEP_SECONDS if settings.words else 0.0)
        self._reader = VoiceReader(bundle, timed, settings.voice_baseline)
        self._prosody = ProsodyMeter(self.sound) if settings.explain else None
        self._warned = -math.inf

    def mend(self, samples: np.ndarray, time: float) -> str | None:
        """Silence broken samples in place. Returns a warning, unless one was given lately."""
        warning = mend(samples)
        if warning is None or time - self._warned <= WARNING_SECONDS:
            return None
        self._warned = time
        return warning

    def listen(self, time: float, last: bool = False) -> Speech | None:
        """The speech that is going on at this time, if any. `last` says that no sound follows."""
        window = self.sound.window(time)
        speech = self._reader.listen(*window, last) if window else None
        return self._prosody.measure(time, speech) if self._prosody else speech

    @property
    def brief(self) -> bool:
        """Whether the last turn heard speech that was too short to read. It may still be a word."""
        return self._reader.brief

    def level_db(self, time: float) -> float | None:
        level = self.sound.level_db(time)
        return None if level is None else round(level, 1)

    def forget(self) -> None:
        self.sound.wipe()
        self._reader.forget()
