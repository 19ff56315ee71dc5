"""Adds up one person's voice over a turn and across turns, against the knowledge that most talk is calm."""

import math

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, softmax
from edge_emotion.tracking.dynamics import Dynamics
from edge_emotion.tracking.learned_fusion import centred_logs

NEUTRAL = np.array([label == "neutral" for label in LABELS], float)
FADE_WINDOWS = 2.0
"""A voice that has stopped fades out over this many windows, so that its label lasts through a breath."""
FADE_WINDOWS_WITH_FACE = 0.7
"""A face carries the label through a pause, and a calm voice that lingered would hold back the smile that follows."""


class VoiceMemory:
    """A running mean of the voice's log scores, in which better and newer speech counts for more.

    Little speech, or speech that is in doubt between labels, leaves the scores near their calm start.
    """

    def __init__(self, window_seconds: float, dynamics: Dynamics) -> None:
        self._window_seconds = window_seconds
        self._dynamics = dynamics
        self.clear()

    def clear(self) -> None:
        self._time = -math.inf
        self._weight = 0.0
        self._logs = np.zeros(len(LABELS))
        self._quality = 0.0
        self._spoken = 0.0

    def add(self, time: float, evidence: Evidence, seconds: float, spoken: bool = True) -> None:
        """Take a reading of the last `seconds` of speech. Only the part that is new adds weight.

        A sound that is not `spoken`, such as a laugh, is no sign of calm talk, and gets no lead for `neutral`.
        """
        elapsed = max(time - self._time, 0.0)
        new = min(elapsed, seconds)
        aged = new / self._dynamics.voice_memory + (elapsed - new) / self._dynamics.pause_memory
        added = new * evidence.quality + 1e-6
        self._weight = self._weight * math.exp(-aged / self._window_seconds) + added
        share = added / self._weight
        self._logs += share * (centred_logs(evidence.scores) - self._logs)
        self._quality += share * (evidence.quality - self._quality)
        self._spoken += share * (spoken - self._spoken)
        self._time = time

    def mean(self, time: float, seen: float = 0.0) -> Evidence | None:
        """`seen` says how well the speaker's face is seen, from 0 to 1."""
        windows = FADE_WINDOWS + seen * (FADE_WINDOWS_WITH_FACE - FADE_WINDOWS)
        left = 1 - max(time - self._time, 0.0) / (windows * self._window_seconds)
        if left <= 0:
            return None
        dynamics = self._dynamics
        trust = dynamics.voice_sharpness * self._weight / (self._weight + dynamics.doubt_seconds)
        scores = softmax(trust * self._logs + self._spoken * dynamics.calm_lead * NEUTRAL)
        return Evidence(scores, self._quality * left)
