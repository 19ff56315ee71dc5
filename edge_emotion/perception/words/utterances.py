"""Cut the sound into utterances, where the voice model's speech gate opens and closes."""

import math
from dataclasses import dataclass

import numpy as np

from edge_emotion.evidence import Speech
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.timeline import SoundTimeline

LEAD_SECONDS = 1.5
"""The gate opens late, so this much before the speech that it found is taken too."""
MAX_SECONDS = 12.0
SEARCH_SECONDS = 4.0
"""Talk that goes on for this long is cut at the quietest moment of its last seconds."""
KEEP_SECONDS = 20.0
"""How much sound the timeline must hold: the longest piece, with room for a late turn."""
PAUSE_SECONDS = 0.4
"""The gate closes after a little more silence than this."""
MIN_SECONDS = 0.3
LULL_SECONDS = 0.2
"""Longer than the gaps within a word, and less than half of what the gate waits for."""
MAX_LULL_SECONDS = 1.0
"""A gate that is still open by then hears something fainter, such as talk far off."""
BLOCK = SAMPLE_RATE // 50


@dataclass(frozen=True, repr=False)
class Piece:
    """The sound of one utterance."""

    samples: np.ndarray
    start: float
    end: float
    """When the speech begins and ends. The samples reach a little further."""


class Utterances:
    """Follows the speech gate, and cuts a `Piece` from the timeline when an utterance ends."""

    def __init__(self, sound: SoundTimeline) -> None:
        self._sound = sound
        self._start: float | None = None
        self._taken = -math.inf
        """No sound before this time goes into another piece."""

    def follow(self, time: float, speech: Speech | None, brief: bool = False) -> Piece | None:
        """Take the voice channel's turn, and give the piece that it completes.

        `brief` is speech that was too short for the voice channel. The transcriber decides whether it is a word.
        """
        now = min(time, self._sound.end)
        if speech is None and not brief:
            return None if self._start is None else self._take(self._quietest(now - PAUSE_SECONDS, now))
        if self._start is None and now > self._taken:
            self._start = max(now - (speech.seconds if speech else 0.0) - LEAD_SECONDS, self._taken)
        if self._start is None or now - self._start < MAX_SECONDS:
            return None
        piece = self._take(self._quietest(now - SEARCH_SECONDS, now))
        self._start = self._taken
        return piece

    def peek_at_lull(self, time: float) -> Piece | None:
        """The utterance in progress, if it has fallen quiet and so may have ended. It stays in progress."""
        now = min(time, self._sound.end)
        if self._start is None or now - self._start < MIN_SECONDS:
            return None
        piece = self._piece(self._start, now)
        return piece if LULL_SECONDS <= now - piece.end < MAX_LULL_SECONDS else None

    def finish(self) -> Piece | None:
        """The sound has ended, and so has the utterance in progress."""
        return self._take(self._sound.end)

    def drop(self) -> None:
        """Give up the utterance in progress, and all the sound so far."""
        self._start = None
        self._taken = max(self._taken, self._sound.end)

    def _take(self, end: float) -> Piece | None:
        start = self._start
        self._start = None
        if start is None or end - start < MIN_SECONDS:
            return None
        self._taken = end
        return self._piece(start, end)

    def _piece(self, start: float, end: float) -> Piece:
        start = max(start, end - KEEP_SECONDS)
        samples = self._sound.samples(start, end)
        power = _power(samples)
        # Within 30 dB of the peak, and clear of the background.
        threshold = min(max(power.max() / 1000, 4 * np.sort(power)[len(power) // 10]), power.max())
        first, last = np.flatnonzero(power >= threshold)[[0, -1]].tolist()
        return Piece(samples, start + first * BLOCK / SAMPLE_RATE, start + (last + 1) * BLOCK / SAMPLE_RATE)

    def _quietest(self, start: float, end: float) -> float:
        """The middle of the quietest fifth of a second."""
        if not math.isfinite(end):
            return end
        power = np.convolve(_power(self._sound.samples(start, end)), np.ones(10), "valid")
        return start + (int(power.argmin()) + 5) * BLOCK / SAMPLE_RATE


def _power(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK).var(1)
