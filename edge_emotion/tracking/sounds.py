"""Sounds without words: when one begins, and whose it is."""

import math
from collections.abc import Sequence

from edge_emotion.evidence import Speech

SAME_SOUND_SECONDS = 1.5
"""A sound that is heard again within this time is the same one: a laugh pauses for breath."""
SMILING = 0.5
"""The score for `happy` from which a face may be the one that laughs."""


class SoundOnsets:
    """Turns the voice channel's turns, many to a sound, into one onset for each occurrence."""

    def __init__(self) -> None:
        self._last_heard: dict[str, float] = {}

    def hear(self, time: float, speech: Speech | None) -> str | None:
        """The name of the sound that begins with this turn, if any."""
        if speech is None or speech.sound is None:
            return None
        before = self._last_heard.get(speech.sound, -math.inf)
        self._last_heard[speech.sound] = time
        return speech.sound if time - before > SAME_SOUND_SECONDS else None


def who_smiles(happiness: Sequence[float]) -> int | None:
    """The index of the happiest face, if it smiles."""
    if not happiness or max(happiness) < SMILING:
        return None
    return happiness.index(max(happiness))
