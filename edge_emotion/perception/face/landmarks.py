"""Look closely at one place: is a face there, where exactly, and which way is it turned?"""

import math
from dataclasses import dataclass

import numpy as np

from edge_emotion.perception.face.pose import roll_of, yaw_and_pitch_of
from edge_emotion.perception.face.preprocess import (
    LANDMARKS_MARGIN,
    LANDMARKS_SIDE,
    MOUTH_SCALE,
    POSE_DEGREES,
    Region,
    crop,
    dim_backlight,
    face_region,
    resize,
    standardize,
)
from edge_emotion.runtime.bundle import Model

MAX_FITS = 3
THUMBNAIL_SIDE = 8


@dataclass(frozen=True)
class Located:
    """What the key-point model makes of one face."""

    region: Region
    points: np.ndarray
    """Eyes, nose tip and mouth corners, in pixels."""
    mouth: float
    """The gap between the lips, as a share of the face's side."""
    presence: float
    """The probability that this is a face."""
    head: tuple[float, float, float]
    """Yaw, pitch and roll, in degrees."""
    covered: float
    """The probability that a mask covers the nose and mouth."""
    thumbnail: np.ndarray
    """The light and dark of the place, far too coarse to show who it is. It reveals a cut to another scene."""


def locate(model: Model, grey: np.ndarray, near: Region) -> Located:
    """Fit the face near a region. After a large step, look again from the new place, where the fit is finer."""
    for _ in range(MAX_FITS):
        found = _fit(model, grey, near.scaled(LANDMARKS_MARGIN))
        step = math.hypot(found.region.x - near.x, found.region.y - near.y) + abs(found.region.side - near.side)
        turn = abs(math.remainder(found.region.angle - near.angle, math.tau))
        if found.presence < 0.05 or (step < 0.08 * near.side and turn < 0.2):
            break
        near = found.region
    return found


def _fit(model: Model, grey: np.ndarray, view: Region) -> Located:
    cut = dim_backlight(crop(grey, view, LANDMARKS_SIDE))
    presence, points, mouth, *optional = model(standardize(cut))
    points = view.to_picture(points.reshape(5, 2))
    region = face_region(points)
    if len(optional) == 2:
        yaw, pitch = (POSE_DEGREES * value for value in optional[0].ravel().tolist())
        covered = _sigmoid(optional[1].item())
    else:
        # An older bundle has neither output.
        yaw, pitch = yaw_and_pitch_of(points)
        covered = 0.0
    return Located(
        region=region,
        points=points,
        mouth=mouth.item() / MOUTH_SCALE,
        presence=_sigmoid(presence.item()),
        head=(yaw, pitch, roll_of(region)),
        covered=covered,
        thumbnail=resize(cut, THUMBNAIL_SIDE, THUMBNAIL_SIDE),
    )


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
