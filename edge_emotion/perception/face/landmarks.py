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
    frame_face,
    is_half_lit,
    lift_shadows,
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
    key_points: list[complex]
    """Eyes, nose tip and mouth corners, in pixels, each as x + yj."""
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

    @property
    def points(self) -> np.ndarray:
        """The key points as rows of x and y."""
        return _as_rows(self.key_points)


def locate(model: Model, grey: np.ndarray, near: Region) -> Located:
    """Fit the face near a region. One that is doubted and partly in deep shadow is tried with the shadow lifted."""
    found = _refine(model, grey, near, lifted=False)
    # The region may be only the lit part of the face, so the shadow is looked for around it too.
    if found.presence >= model.calibration["accept"] or not is_half_lit(grey, near.scaled(2)):
        return found
    return max(found, _refine(model, grey, near, lifted=True), key=lambda face: face.presence)


def _refine(model: Model, grey: np.ndarray, near: Region, lifted: bool) -> Located:
    """After a large step, look again from the new place, where the fit is finer."""
    for _ in range(MAX_FITS):
        found = _fit(model, grey, near.scaled(LANDMARKS_MARGIN), lifted)
        step = math.hypot(found.region.x - near.x, found.region.y - near.y) + abs(found.region.side - near.side)
        turn = abs(math.remainder(found.region.angle - near.angle, math.tau))
        if found.presence < 0.05 or (step < 0.08 * near.side and turn < 0.2):
            break
        near = found.region
    return found


def _fit(model: Model, grey: np.ndarray, view: Region, lifted: bool) -> Located:
    pixels = dim_backlight(crop(grey, view, LANDMARKS_SIDE))
    cut = standardize(pixels)
    presence, in_view, mouth, *optional = model(standardize(lift_shadows(pixels)) if lifted else cut)
    values = in_view.ravel().tolist()
    centre = view.centre
    across = view.across
    points = [centre + across * complex(x, y) for x, y in zip(values[::2], values[1::2], strict=True)]
    region = frame_face(points)
    if len(optional) == 2:
        yaw, pitch = (POSE_DEGREES * value for value in optional[0].ravel().tolist())
        covered = _sigmoid(optional[1].item())
    else:
        # These two outputs are optional in a bundle.
        yaw, pitch = yaw_and_pitch_of(_as_rows(points))
        covered = 0.0
    return Located(
        region=region,
        key_points=points,
        mouth=mouth.item() / MOUTH_SCALE,
        presence=_sigmoid(presence.item()),
        head=(yaw, pitch, roll_of(region)),
        covered=covered,
        thumbnail=resize(cut[0], THUMBNAIL_SIDE, THUMBNAIL_SIDE),
    )


def _as_rows(points: list[complex]) -> np.ndarray:
    return np.array([(point.real, point.imag) for point in points])


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
