"""Spare the detector while nothing in the picture changes but the people who are already followed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edge_emotion.perception.face.preprocess import Region, resize

COLUMNS = 40
ROWS = 30
STILL_LEVELS = 6
"""A picture is still while no cell of its thumbnail changes by this many grey levels."""
EMPTY_SECONDS = 2.0
"""The longest that the detector rests while nobody is in view, unless the picture is unchanged."""
UNCHANGED_LEVELS = 3
"""It is unchanged while no cell changes by even this many. No face that can be found is fainter than that."""
UNCHANGED_SECONDS = 10.0
"""Once an empty picture has been unchanged for this long, it is searched only once in this long."""
FOLLOWING_SECONDS = 0.7
"""The longest that it rests while faces are followed. Someone may come into sight from behind one of them."""
HEAD = (1.0, -1.1, 0.5)
BODY = (2.0, 0.5, math.inf)
"""Where a person's own motion shows: half the width, the top and the bottom, in sides of their face from its centre."""


class StillnessCheck:
    """Remembers a thumbnail of the picture that was last searched."""

    def __init__(self) -> None:
        self._searched = -math.inf
        self._thumbnail = np.zeros((ROWS, COLUMNS), np.uint8)
        self._unchanged_since = math.inf
        self.changed = -math.inf
        """When the picture last changed."""

    def wipe(self) -> None:
        """Overwrite the thumbnail. The next picture needs a search."""
        self._searched = -math.inf
        self._thumbnail.fill(0)

    def needs_search(self, grey: np.ndarray, time: float, faces: Sequence[Region]) -> bool:
        """Whether a new face may have come into this picture. A yes counts as a search of it."""
        thumbnail = resize(grey, COLUMNS, ROWS)
        if self._searched == -math.inf:
            self._unchanged_since = time
        else:
            changes = cv2.absdiff(thumbnail, self._thumbnail)
            for face in faces:
                for part in (HEAD, BODY):
                    changes[_cells(face, part, grey.shape)] = 0
            change = changes.max()
            if faces or change >= UNCHANGED_LEVELS:
                self._unchanged_since = time
            if change >= STILL_LEVELS:
                self.changed = time
            elif time - self._searched < (FOLLOWING_SECONDS if faces else self._empty_rest_seconds(time)):
                return False
        self._searched = time
        self._thumbnail[:] = thumbnail
        return True

    def _empty_rest_seconds(self, time: float) -> float:
        return UNCHANGED_SECONDS if time - self._unchanged_since >= UNCHANGED_SECONDS else EMPTY_SECONDS


def _cells(face: Region, part: tuple[float, float, float], size: tuple[int, ...]) -> tuple[slice, slice]:
    """The thumbnail's rows and columns that hold this part of a person."""
    height, width = size
    half_width, top, bottom = (face.side * each for each in part)
    rows = _span((face.y + top) / height, (face.y + bottom) / height, ROWS)
    columns = _span((face.x - half_width) / width, (face.x + half_width) / width, COLUMNS)
    return rows, columns


def _span(start: float, end: float, count: int) -> slice:
    return slice(math.floor(count * max(start, 0)), math.ceil(count * min(max(end, 0), 1)))
