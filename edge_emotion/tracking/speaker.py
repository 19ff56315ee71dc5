"""Whose voice is it? The face whose mouth moves with the sound, if there is one."""

from collections import deque

import numpy as np

from edge_emotion.evidence import Speech, ramp

COMPARE_SECONDS = 2.5
LAGS_SECONDS = (-0.06, 0.02, 0.1)
"""Lips lead the sound a little, and a camera and a microphone are never quite in step."""
STILL, MOVING = 0.003, 0.008
"""Deviations of the gap between the lips: the key-point model's own jitter, and the least of real speech."""
CLAIM, KEEP = 0.35, 0.1
"""The agreement that it takes to become the speaker, and to stay it."""
LEAD = 0.2
"""How much better another face must agree to take the voice over."""


class Mouth:
    """The recent motion of one mouth."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, float]] = deque(maxlen=256)

    def add(self, time: float, gap: float) -> None:
        self._history.append((time, gap))

    def agreement(self, speech: Speech) -> float:
        """Up to 1: how well the mouth's opening follows the loudness. A still mouth gives 0."""
        now = speech.times[-1]
        recent = [entry for entry in self._history if now - COMPARE_SECONDS <= entry[0] <= now]
        if len(recent) < 5 or recent[-1][0] < now - 1:
            return 0.0
        times, gaps = np.array(recent).T
        smooth = np.convolve(speech.loudness, np.ones(9) / 9, "same")
        best = max(_correlation(gaps, np.interp(times + lag, speech.times, smooth)) for lag in LAGS_SECONDS)
        return best * ramp(gaps.std(), STILL, MOVING)


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))


def choose_speaker(agreements: list[float], current: int | None) -> int | None:
    """The index of the face that speaks, given the one that spoke until now."""
    if not agreements:
        return None
    best = int(np.argmax(agreements))
    if (
        current is not None
        and agreements[current] >= KEEP
        and agreements[best] < max(agreements[current] + LEAD, CLAIM)
    ):
        return current
    return best if agreements[best] >= CLAIM else None
