"""Notices a cut in an edited recording, after which a face in the same place is someone else's.

It compares coarse patches of light and dark from one frame to the next. They cannot tell who anyone is.
"""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from edge_emotion.evidence import Box
from edge_emotion.perception.face.preprocess import resize

PATCH_SIDE = 12
MARGIN = 0.3
"""A patch takes in the hair and the collar: this share of the face's size on each side."""
SUDDEN = 0.4
SUDDEN_RATIO = 2.5
"""A patch changes suddenly if it differs by this much from the frame before, and by this times its recent motion."""
OTHER_HEAD = 0.48
"""Two heads differ by more than this, even before one backdrop. One person's, across a jump in time, seldom does."""
AT_ONCE_SECONDS = 0.5
"""A face that is found later than this after a sudden change may have been hidden, and have turned meanwhile."""
OTHER_SCENE = 0.35
"""Then it is a cut only if most of the whole picture differs by this much."""
WHOLE_PICTURE = (0.0, 0.0, 1.0, 1.0)
SCENE_SAMPLES = (8 * PATCH_SIDE, 8 * PATCH_SIDE)
"""The whole picture's patch is averaged from this grid of its pixels, as reading them all takes far longer."""


class CutDetector:
    """A cut changes the places of all the faces at once, and none of them is there afterwards."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._faces: list[tuple[Box, np.ndarray]] = []
        """Those of the last frame that had any, each with its patch."""
        self._scene = np.zeros((PATCH_SIDE, PATCH_SIDE))
        self._seen = -math.inf
        self._motion: deque[float] = deque(maxlen=3)
        self._changed = False
        """Whether the picture has changed suddenly since then."""

    def changes_suddenly(self, grey: np.ndarray) -> bool:
        return self._is_sudden(self._change(grey))

    def is_cut(self, grey: np.ndarray, time: float, boxes: Sequence[Box]) -> bool:
        """Take a frame and its faces, and say whether there has been a cut since the last frame with a face."""
        change = self._change(grey)
        self._changed = self._changed or self._is_sudden(change)
        if not boxes:
            return False
        faces = [(box, _patch(grey, box)) for box in boxes]
        scene = _patch(cv2.resize(grey, SCENE_SAMPLES, interpolation=cv2.INTER_NEAREST), WHOLE_PICTURE)
        cut = False
        if self._changed and time - self._seen <= AT_ONCE_SECONDS:
            cut = all(_difference(old, new) > OTHER_HEAD for _, old in self._faces for _, new in faces)
        elif self._changed:
            cut = float(np.sort(np.abs(scene - self._scene), axis=None)[scene.size // 2]) > OTHER_SCENE
        self._motion.append(0.0 if self._changed else change)
        self._faces = faces
        self._scene = scene
        self._seen = time
        self._changed = False
        return cut

    def _is_sudden(self, change: float) -> bool:
        return change > max(SUDDEN, SUDDEN_RATIO * max(self._motion, default=0.0))

    def _change(self, grey: np.ndarray) -> float:
        return min((_difference(old, _patch(grey, box)) for box, old in self._faces), default=0.0)


def _patch(grey: np.ndarray, box: Box) -> np.ndarray:
    """With the brightness and the contrast taken out, so that a change of light is no cut."""
    x, y, width, height = box
    rows = _span(y, height, grey.shape[0])
    columns = _span(x, width, grey.shape[1])
    patch = resize(grey[rows, columns], PATCH_SIDE, PATCH_SIDE)
    mean, deviation = (each.item() for each in cv2.meanStdDev(patch))
    return (patch - mean) / (deviation + 3)


def _span(start: float, length: float, pixels: int) -> slice:
    return slice(
        max(math.floor((start - MARGIN * length) * pixels), 0), math.ceil((start + (1 + MARGIN) * length) * pixels)
    )


def _difference(one: np.ndarray, other: np.ndarray) -> float:
    return cv2.norm(one, other, cv2.NORM_L1) / one.size
