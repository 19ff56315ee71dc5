"""Tell someone who talks over the device from what the echo canceller leaves of the device's own voice."""

from collections import deque

import numpy as np

from edge_emotion.perception.voice.loudness import BANDS, decibels

DECAY_DB = 0.6
"""For each block. An echo is taken to fade no faster than in a hall: by 60 dB in 2 s."""
AUDIBLE_DB = -70.0
LOUD_DB = 15.0
"""The echo is measured where the playback is within this of its peak."""
MEASURED_BLOCKS = 200
MIN_MEASURED_BLOCKS = 10
QUANTILE = 0.9
DOUBT_DB = 200.0
"""Divided by the number of blocks measured, it is added to the margins: the first words do not sound every band."""
ABOVE_RESIDUAL_DB = 6.0
ABOVE_ECHO_DB = -4.0
"""In a band, a voice must stand this far above that quantile of the residual, and of the uncancelled echo."""
PLAIN_DB = 10.0
PLAIN_SHARE = 0.8
"""A band this far above the echo counts as it is, since WebRTC mutes any voice until it has learned the room."""
VOICED_BLOCKS = 5
UNSURE_VOICED_BLOCKS = 13
"""While the echo may still be on its way, a sound must last until it would have shown as one."""
UNSURE_DB = 8.0
"""And until an echo has been measured, it must be this much louder."""
GAP_BLOCKS = 8
HANGOVER_BLOCKS = 25


class DoubleTalkDetector:
    """Follows the power in each band of each block. It learns how much of the playback comes back."""

    def __init__(self) -> None:
        self._envelope = np.full(BANDS, -100.0)
        self._peak = -100.0
        self._couplings: deque[np.ndarray] = deque(maxlen=MEASURED_BLOCKS)
        """The microphone's level and the canceller's output, each less the playback's envelope."""
        self._voiced = 0
        """How many blocks of the sound that is going on were louder than an echo."""
        self._since_voiced = HANGOVER_BLOCKS
        self._talking = False

    @property
    def talking(self) -> bool:
        """Whether someone other than the device is talking."""
        return self._talking and self._since_voiced < HANGOVER_BLOCKS

    @property
    def suspects(self) -> bool:
        """Whether the latest sound was louder than an echo, for however short a time."""
        return self._voiced > 0

    def follow(
        self, heard: np.ndarray, left: np.ndarray, played: np.ndarray, near_db: float, found: bool | None
    ) -> bool:
        """`heard` is the microphone, `left` the canceller's output, and `played` the playback as late as its echo.

        No voice under `near_db` counts. `found` says whether the playback has an echo, or is None if too early to tell.
        Returns whether these blocks are so far above the echo that they need no cancelling.
        """
        expects_echo = found or (found is None and self._couplings)
        margins, raw_margins = self._margins() if expects_echo else (-np.inf, -np.inf)
        near_db += UNSURE_DB if found is None and not expects_echo else 0.0
        above_echo = 0.0
        for heard_power, left_power, played_db in zip(heard, left, decibels(played), strict=True):
            self._envelope = decibels(10 ** (played_db / 10) + 10 ** ((self._envelope - DECAY_DB) / 10))
            loudest = float(self._envelope.max())
            self._peak = max(loudest, self._peak - DECAY_DB / 30)
            levels = decibels(np.array([heard_power, left_power])) - self._envelope
            # Two voices seldom peak in the same band at once, so even one that is weaker than the echo shows.
            is_plain = (levels[0] > raw_margins) | (loudest <= AUDIBLE_DB)
            unexplained = np.where(is_plain, heard_power, left_power * (levels[1] > margins))
            above_echo += heard_power[is_plain].sum()
            self._count(
                float(decibels(unexplained.sum())) > near_db, UNSURE_VOICED_BLOCKS if found is None else VOICED_BLOCKS
            )
            if found and not self.talking and loudest > max(self._peak - LOUD_DB, AUDIBLE_DB):
                self._couplings.append(levels)
        return bool(above_echo > PLAIN_SHARE * heard.sum())

    def forget_talk(self) -> None:
        """The sound so far was an echo, or the talk that a new playback answers."""
        self._talking = False
        self._voiced = 0

    def _count(self, voiced: bool, needed: int) -> None:
        self._talking = self.talking
        self._since_voiced = 0 if voiced else self._since_voiced + 1
        self._voiced = self._voiced + voiced if self._since_voiced < GAP_BLOCKS else 0
        self._talking |= self._voiced >= needed

    def _margins(self) -> tuple[np.ndarray | float, np.ndarray | float]:
        """How far above the playback's envelope each band of the output must be, or else of the microphone."""
        if len(self._couplings) < MIN_MEASURED_BLOCKS:
            return np.inf, np.inf
        doubt = DOUBT_DB / len(self._couplings)
        echo, residual = np.sort(self._couplings, axis=0)[int(QUANTILE * len(self._couplings))] + doubt
        return np.maximum(echo + ABOVE_ECHO_DB, residual + ABOVE_RESIDUAL_DB), echo + PLAIN_DB
