"""Pick the lit frames of a camera whose infrared lamp lights only some of them, as on laptops that unlock by face."""

import math

import cv2
import numpy as np

from edge_emotion.capture.packets import DIM_LEVEL

LIT_RATIO = 2.5
"""A lit frame is at least this many times as bright as an unlit one."""
MEMORY_SECONDS = 0.5
"""How long a lit frame is remembered. While the picture is dim, the next frame is tried once in this long."""
MAX_SKIPPED = 3
"""After this many dim frames in a row, the light is taken to be off."""


class LitFrameFilter:
    """Sees the frames that the scheduler chose, and asks for the next one where that may be better lit.

    The scheduler's turns come at a steady rate, so without this they can all fall on unlit frames.
    """

    def __init__(self) -> None:
        self.wants_next = False
        """Whether the next frame should be shown to `accept`, even though it has no turn."""
        self._level = 0.0
        self._accepted_at = -math.inf
        """The brightness and the time of the last frame that was accepted."""
        self._tried_at = -math.inf
        self._is_trying = False
        self._skipped = 0

    def accept(self, grey: np.ndarray, time: float, has_turn: bool) -> bool:
        """Whether to look at this frame. One that was only tried, and has no turn, must be far brighter."""
        level = cv2.mean(grey[::8, ::8])[0]
        was_trying = self._is_trying
        self._is_trying = self.wants_next = False
        if was_trying and not has_turn and level <= LIT_RATIO * self._level:
            return False
        is_dim = level < DIM_LEVEL
        follows_lit = time - self._accepted_at < MEMORY_SECONDS and self._level > LIT_RATIO * level
        if is_dim and follows_lit and self._skipped < MAX_SKIPPED:
            self._skipped += 1
            self.wants_next = True
            return False
        self._skipped = 0
        self._level = level
        self._accepted_at = time
        if is_dim and time - self._tried_at >= MEMORY_SECONDS:
            self._tried_at = time
            self._is_trying = self.wants_next = True
        return True
