"""Chooses the speaker: the face whose mouth moves with the sound, if there is one."""

import math
from collections import deque

import numpy as np

from edge_emotion.evidence import Speech, ramp

COMPARE_SECONDS = 2.5
GRID_SECONDS = 1 / 15
LAGS_SECONDS = (0.0, 0.04, 0.08, 0.14)
"""Lips lead the sound by about 40 ms in RAVDESS, and a camera and a microphone are never quite in step."""
STILL = 0.002
"""Quick changes of the gap between the lips, at the size of the key-point model's own jitter."""
MOVING = 0.004
"""The least of such changes in real speech."""
CLAIM = 0.25
"""The agreement that it takes to become the speaker."""
KEEP = 0.05
"""The agreement that it takes to stay the speaker."""
LEAD = 0.2
"""How much better another face must agree to take the voice over."""
FIRST_LEAD = 0.35
SETTLED_SECONDS = 1.4
"""A word or two fit any moving mouth by chance, so until there is this much speech, the best must lead clearly."""


class Mouth:
    """The recent motion of one mouth."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, float]] = deque(maxlen=256)

    def add(self, time: float, gap: float) -> None:
        self._history.append((time, gap))

    def agreement(self, speech: Speech) -> float:
        """Up to 1: how well the mouth's opening follows the sound. A still mouth gives 0."""
        now = float(speech.times[-1])
        while self._history and self._history[0][0] < now - COMPARE_SECONDS:
            self._history.popleft()
        recent = [entry for entry in self._history if entry[0] <= now]
        if len(recent) < 5 or recent[-1][0] < now - 1:
            return 0.0
        times = np.arange(recent[0][0], recent[-1][0] + 1e-6, GRID_SECONDS)
        gaps = np.interp(times, *np.array(recent).T)
        opening = _smoothed(speech.opening, 9)
        syllables = gaps - _smoothed(gaps, 5)
        best = 0.0
        for lag in LAGS_SECONDS:
            heard = np.interp(times + lag, speech.times, opening)
            # Half for opening when speech goes on at all, and half for keeping time with each syllable.
            best = max(best, (_correlation(gaps, heard) + _correlation(syllables, heard - _smoothed(heard, 5))) / 2)
        return best * ramp(syllables.std(), STILL, MOVING)


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    edge = width // 2
    padded = np.concatenate([values[:1].repeat(edge), values, values[-1:].repeat(edge)])
    return np.correlate(padded, np.ones(width)) / width


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one = one - one.sum() / len(one)
    other = other - other.sum() / len(other)
    return float(one @ other) / (math.sqrt((one @ one) * (other @ other)) + 1e-9)


def choose_speaker(agreements: list[float], current: int | None, seconds: float) -> int | None:
    """The index of the face that speaks, given the one that spoke until now, and how much speech was heard."""
    if not agreements:
        return None
    best = int(np.argmax(agreements))
    if (
        current is not None
        and agreements[current] >= KEEP
        and agreements[best] < max(agreements[current] + LEAD, CLAIM)
    ):
        return current
    rival = max((each for index, each in enumerate(agreements) if index != best), default=0.0)
    clear = rival < KEEP or agreements[best] - rival >= FIRST_LEAD * ramp(seconds, SETTLED_SECONDS, 0.4)
    return best if agreements[best] >= CLAIM and clear else None
