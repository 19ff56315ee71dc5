"""A device can deliver on time and still be dead: black, frozen, or silent."""

import zlib

import cv2
import numpy as np

BLACK_LEVEL, BLACK_CONTRAST = 20, 2.5
"""Video's black is 16. A dim room has more contrast than this, even if only from the sensor's noise."""


class PictureCheck:
    """Keeps a checksum of the last frame, and no pixels."""

    def __init__(self) -> None:
        self._checksum: int | None = None

    def __call__(self, picture: np.ndarray) -> str | None:
        """What is wrong with this frame. A real sensor never gives the same one twice."""
        rows = np.ascontiguousarray(picture[::8])
        before, self._checksum = self._checksum, zlib.crc32(rows.data)
        if is_black(picture):
            return "black"
        return "frozen" if self._checksum == before else None


def is_black(picture: np.ndarray) -> bool:
    rows = np.ascontiguousarray(picture[::8])
    level, contrast = cv2.meanStdDev(rows.reshape(len(rows), -1))
    return level.item() < BLACK_LEVEL and contrast.item() < BLACK_CONTRAST


def check_sound(samples: np.ndarray) -> str | None:
    """Even a quiet room has noise. A dead input gives zeros, or is stuck at some other value."""
    return None if (samples[1:] != samples[:-1]).any() else "silent"
