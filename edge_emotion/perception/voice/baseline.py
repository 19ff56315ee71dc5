"""How ordinary talk sounds at this site, learned with no labels, so that its room and its accents count for less.

It keeps seven scores for each of the last utterances, in memory, and nothing of a voice or of who spoke.
"""

from collections import deque

import numpy as np

from edge_emotion.events import LABELS

UTTERANCES = 300
SETTLING = (20, 100)
"""It has no effect up to the first number of utterances, and its whole effect from the second."""
STRENGTH = 0.5
"""The share of the site's offset that is taken out. Taking out all of it does harm where many people are upset."""
MIN_NEUTRAL_SHARE = 0.4
"""With fewer neutral utterances than this, the talk is not taken as ordinary, and nothing is corrected."""


class VoiceBaseline:
    """Compares the site's usual utterance with `ordinary`, the model's logits for neutral talk elsewhere."""

    def __init__(self, ordinary: np.ndarray) -> None:
        self._ordinary = ordinary
        self._heard: deque[np.ndarray] = deque(maxlen=UTTERANCES)
        self.offset = np.zeros(len(LABELS))
        """What to subtract from an utterance's logits."""

    def add(self, logits: np.ndarray) -> None:
        """Take in the uncorrected logits of an utterance that has ended."""
        self._heard.append(logits - logits.mean())
        heard = np.array(self._heard)
        is_ordinary = np.mean(heard.argmax(1) == LABELS.index("neutral")) >= MIN_NEUTRAL_SHARE
        strength = STRENGTH * np.interp(len(heard), SETTLING, (0, 1)) * is_ordinary
        median = np.sort(heard, 0)[len(heard) // 2]  # np.median would load a module in mid-stream.
        self.offset = strength * (median - self._ordinary)
