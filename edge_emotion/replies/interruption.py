"""Decides when the device falls silent for someone who talks over it, and when it goes on. All on the stream's time."""

import math

from edge_emotion.results import Listening

RESUME_SECONDS = 0.6
"""A sound that has ended, and has given no words for this long, was a cough or a clatter."""
MAX_HOLD_SECONDS = 15.0
MAX_HOLDS = 3
"""In one reply. A din that is never words must not make it start its sentence for ever."""


class Interruption:
    """Follows one reply. The speech is held at the first sound; only words end it for good."""

    def __init__(self) -> None:
        self.holding = False
        self._holds = 0
        self._held_since = 0.0
        self._last_talk = -math.inf

    def follow(self, time: float, listening: Listening) -> None:
        if listening.talked_over or listening.addressed:
            self._last_talk = time
        if self.holding:
            self.holding = time - self._last_talk < RESUME_SECONDS and time - self._held_since < MAX_HOLD_SECONDS
        elif listening.talked_over and self._holds < MAX_HOLDS:
            self.holding = True
            self._holds += 1
            self._held_since = time
