"""Measures how far the sound lags the picture, from the turns that people take."""

import numpy as np

from edge_emotion.tracking.turns.lips import DELAY_STEPS
from edge_emotion.tracking.turns.speech_log import STEP_SECONDS

DELAYS = DELAY_STEPS * STEP_SECONDS
SPREAD_SECONDS = 0.05
"""How far one speaker's lips may lead or lag another's."""
OUT_OF_STEP_SHARE = 0.3
"""Before anyone has spoken, this is the chance that the sound is out of step, by any of the delays."""
FORGETTING = 0.03
"""Each turn returns the estimate to that first guess by this share, so that a new delay is found in a few turns."""
SURE = 0.9


class SoundDelay:
    """A probability for each of `DELAYS`."""

    def __init__(self, seconds: float | None = None) -> None:
        """Given the delay in `seconds`, it measures nothing."""
        self._fixed = seconds is not None
        self._first_guess = _near(seconds or 0.0)
        if not self._fixed:
            self._first_guess = (1 - OUT_OF_STEP_SHARE) * self._first_guess + OUT_OF_STEP_SHARE / len(DELAYS)
        self.chances = self._first_guess

    def add(self, likelihoods: np.ndarray) -> None:
        """Take the likelihood of one turn at each delay."""
        if not self._fixed:
            chances = self.chances * likelihoods
            self.chances = (1 - FORGETTING) * chances / chances.sum() + FORGETTING * self._first_guess

    @property
    def measured(self) -> float | None:
        """The delay in seconds. None if it was given, or is not yet known to within a tenth of a second."""
        near = self.chances * (np.abs(DELAYS - DELAYS[self.chances.argmax()]) < 0.1)
        return None if self._fixed or near.sum() < SURE else float(near @ DELAYS / near.sum())


def _near(seconds: float) -> np.ndarray:
    bell = np.exp(-0.5 * ((DELAYS - seconds) / SPREAD_SECONDS) ** 2)
    return bell / bell.sum()
