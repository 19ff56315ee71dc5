"""Look closely at one place: is a face there, and where exactly?"""

import math
from dataclasses import dataclass

import numpy as np

from edge_emotion.perception.face.preprocess import (
    LANDMARKS_MARGIN,
    LANDMARKS_SIDE,
    MOUTH_SCALE,
    Region,
    crop,
    face_region,
    standardize,
)
from edge_emotion.runtime.bundle import Model


@dataclass(frozen=True)
class Located:
    region: Region
    points: np.ndarray
    """Eyes, nose tip and mouth corners, in pixels."""
    mouth: float
    presence: float
    """The probability that this is a face."""


def locate(model: Model, grey: np.ndarray, near: Region) -> Located:
    """Fit the face near a region. After a large step, look again from the new place, where the fit is finer."""
    for _ in range(3):
        view = near.scaled(LANDMARKS_MARGIN)
        presence, points, mouth = model(standardize(crop(grey, view, LANDMARKS_SIDE)))
        points = view.to_picture(points.reshape(5, 2))
        found = Located(face_region(points), points, mouth.item() / MOUTH_SCALE, 1 / (1 + math.exp(-presence.item())))
        step = math.hypot(found.region.x - near.x, found.region.y - near.y) + abs(found.region.side - near.side)
        if found.presence < 0.05 or step < 0.08 * near.side:
            break
        near = found.region
    return found
