"""Parts of the picture that no model may see."""

import math
from collections.abc import Sequence

import numpy as np

from edge_emotion.evidence import Box


def masked(picture: np.ndarray, regions: Sequence[Box]) -> np.ndarray:
    """A copy with the regions blank, rounded outwards. The original may be the host's, and is left alone."""
    if not regions:
        return picture
    picture = picture.copy()
    height, width = picture.shape[:2]
    for x, y, across, down in regions:
        rows = slice(math.floor(y * height), math.ceil((y + down) * height))
        picture[rows, math.floor(x * width) : math.ceil((x + across) * width)] = 128
    return picture
