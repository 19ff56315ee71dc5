"""The last seconds of voice activity, by step number."""

import numpy as np

from edge_emotion.evidence import VoiceActivity
from edge_emotion.tracking.turns.voices import Voice

STEP_SECONDS = VoiceActivity.STEP_SECONDS
KEPT_STEPS = 400
"""16 s: the longest turn, and a little to either side."""
FIELDS = ("speech", "opening", "level", "pitch", "cepstra")


class SpeechLog:
    """Holds the steps before `stop`. A step that was never described is silent."""

    def __init__(self) -> None:
        self.stop = 0
        self._steps = VoiceActivity.silent(0, KEPT_STEPS)

    @property
    def first(self) -> int:
        return self.stop - KEPT_STEPS

    def advance(self, stop: int) -> None:
        passed = min(stop - self.stop, KEPT_STEPS)
        if passed <= 0:
            return
        for name in FIELDS:
            values = getattr(self._steps, name)
            values[:-passed] = values[passed:]
            values[-passed:] = 0
        self.stop = stop

    def write(self, activity: VoiceActivity) -> None:
        """Add these steps, in place of any that were described before."""
        self.advance(activity.first + len(activity.speech))
        start = activity.first - self.first
        if start >= 0:
            for name in FIELDS:
                getattr(self._steps, name)[start : start + len(activity.speech)] = getattr(activity, name)

    def speech_steps(self, since: int) -> np.ndarray:
        """The number of each step of speech from this one on."""
        steps = self.first + np.flatnonzero(self._steps.speech)
        return steps[steps >= since]

    def opening(self, first: int, stop: int) -> np.ndarray:
        return self._steps.opening[first - self.first : stop - self.first]

    def voice(self, steps: np.ndarray) -> Voice:
        rows = steps - self.first
        return Voice.of(self._steps.level[rows], self._steps.pitch[rows], self._steps.cepstra[rows])

    def latest_pitch(self) -> float | None:
        """In hertz, of the speech in the last third of a second."""
        steps = self.speech_steps(self.stop - 8)
        return self.voice(steps).pitch_hz if len(steps) else None
