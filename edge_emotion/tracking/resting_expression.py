"""Reads a face against its own resting face. That is seven numbers in memory, which go when the person leaves."""

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, ramp, softmax
from edge_emotion.tracking.dynamics import Dynamics
from edge_emotion.tracking.learned_fusion import centred_logs

NEUTRAL = LABELS.index("neutral")
KNOWN_SECONDS = 2.0
"""The resting face has its whole effect once it has been seen for this long."""
MEMORY_SECONDS = 60.0
MAX_STEP_SECONDS = 0.2
"""The most that one picture can count for."""
MAX_LOWERING = 1.0
"""No emotion loses more than this against `neutral`, in log odds, so a clear one is never cancelled."""


class RestingExpression:
    """Learns only from pictures that read as neutral, so someone who arrives angry or smiling is read as they are."""

    def __init__(self, dynamics: Dynamics) -> None:
        self._dynamics = dynamics
        self._time = 0.0
        self._seconds = 0.0
        self._odds = np.zeros(len(LABELS))
        """The mean log odds of each label against `neutral`, at rest."""
        self._correction = np.zeros(len(LABELS))

    def relative(self, time: float, face: Evidence) -> Evidence:
        """The face's evidence, less what is only this person's build."""
        step = min(time - self._time, MAX_STEP_SECONDS) * face.quality
        self._time = time
        scores = softmax(np.log(face.scores + 1e-6) + self._correction) if self._seconds else face.scores
        if step > 0 and face.scores[NEUTRAL] > 0.5 and scores.argmax() == NEUTRAL:
            self._learn(face.scores, step)
        return Evidence(scores, face.quality)

    def _learn(self, scores: np.ndarray, seconds: float) -> None:
        logs = centred_logs(scores)
        self._seconds = min(self._seconds + seconds, MEMORY_SECONDS)
        self._odds += seconds / self._seconds * (logs - logs[NEUTRAL] - self._odds)
        strength = self._dynamics.resting_strength * ramp(self._seconds, 0.0, KNOWN_SECONDS)
        self._correction = np.maximum(-strength * (self._odds + self._dynamics.typical_rest_lead), -MAX_LOWERING)
        self._correction[NEUTRAL] = 0.0
