"""Tells whether two stretches of speech, seconds apart, are in different voices.

It compares only their average pitch, level and spectrum. That is enough to tell two people in one conversation apart
more often than not, and far too little to know anyone again.
"""

import math
from dataclasses import dataclass

import numpy as np

from edge_emotion.evidence import VoiceActivity

MIN_VOICED_STEPS = 3
MAX_SEMITONES = 12.0
MAX_DECIBELS = 20.0
STEADY_SECONDS = 0.4
"""The average of this much speech owes about as much to its words as to its speaker."""


@dataclass(frozen=True, repr=False)
class Voice:
    """The averages of one stretch of speech."""

    seconds: float
    level: float
    pitch_hz: float | None
    cepstra: np.ndarray

    @classmethod
    def of(cls, levels: np.ndarray, pitches: np.ndarray, cepstra: np.ndarray) -> "Voice":
        voiced = np.sort(pitches[pitches > 0])
        pitch_hz = float(voiced[len(voiced) // 2]) if len(voiced) >= MIN_VOICED_STEPS else None
        weights = 10 ** ((levels - levels.max()) / 40)  # Vowels say more of a speaker than faint consonants do.
        weights /= weights.sum()
        return cls(len(levels) * VoiceActivity.STEP_SECONDS, float(weights @ levels), pitch_hz, weights @ cepstra)


def difference_features(one: Voice, other: Voice) -> np.ndarray:
    """The input of the model of voices. Short stretches differ by chance, so their differences count for less."""
    seconds = 1 / (1 / one.seconds + 1 / other.seconds)
    pitch = [0.0, 0.0]
    if one.pitch_hz and other.pitch_hz:
        pitch = [1.0, min(abs(12 * math.log2(one.pitch_hz / other.pitch_hz)) / MAX_SEMITONES, 1.0)]
    level = min(abs(one.level - other.level) / MAX_DECIBELS, 1.0)
    differences = np.concatenate([[1.0, *pitch, level], np.abs(one.cepstra - other.cepstra)])
    return np.append(differences * seconds / (seconds + STEADY_SECONDS), 1.0)
