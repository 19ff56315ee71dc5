"""Pixels to model inputs. Training and the product both call these functions.

Every face model sees grey, so a colour, a grey and an infrared camera look alike to it.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

DETECTOR_SIDE = 320
DETECTOR_STRIDE = 8
DETECTOR_FACE_SIDE = 32
"""The detector gives a face's side as the logarithm of its ratio to this."""
LANDMARKS_SIDE = 56
LANDMARKS_MARGIN = 1.4
"""The key-point model sees this much more than the face, so that a face that moved is still inside."""
MOUTH_SCALE = 4.0
"""The key-point model gives the gap between the lips times this, as a share of the face's side."""
POSE_DEGREES = 45.0
"""The key-point model gives yaw and pitch in units of this many degrees."""
EXPRESSION_SIDE = 48
BACKLIGHT_RATIO = 3.0
"""No part of a face is much more than this many times as bright as its mean."""
WINDOW_LEVEL = 200
SHADOW_LEVEL = 64
"""Grey levels above the first count as a window, and below the second as shadow."""
DEEP_SHADOW_RATIO = 0.25
"""A face is partly in deep shadow if its darkest fifth has less than this share of the light of its brightest."""
MAX_SHRINK = 3.5
"""A crop that shrinks a picture by more than this would alias, so that part of the picture is halved first."""
HALVE_FROM_PIXELS = 10_000
MAX_DEVIATIONS = 4.0
"""A model's input is cut off this far from its mean."""


@dataclass(frozen=True)
class Region:
    """A square in a picture: its centre and side in pixels, and its clockwise tilt in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def scaled(self, factor: float) -> "Region":
        return Region(self.x, self.y, self.side * factor, self.angle)

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    @property
    def across(self) -> complex:
        """The step from the square's left edge to its right."""
        return cmath.rect(self.side, self.angle)

    def _axes(self) -> np.ndarray:
        cos = self.side * math.cos(self.angle)
        sin = self.side * math.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """Map points from the square, which runs from -0.5 to 0.5, to pixels."""
        return points @ self._axes().T + (self.x, self.y)

    def from_picture(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `to_picture`."""
        return (points - (self.x, self.y)) @ self._axes() / self.side**2


def face_region(points: np.ndarray) -> Region:
    """`frame_face` for an array whose first rows are the five key points."""
    return frame_face([complex(*point) for point in points[:5].tolist()])


def frame_face(points: Sequence[complex]) -> Region:
    """Frame a face as the FER+ crops are framed, from its eyes, nose tip and mouth corners.

    The factors are a least-squares fit to the key points of those crops. Most of the size comes
    from the height of the face, because its width shrinks when the head turns.
    Each point is x + yj: on arrays this small, numpy's calls cost ten times the sums.
    """
    left, right, nose, mouth_left, mouth_right = points
    eyes = (left + right) / 2
    across = right - left
    down = (mouth_left + mouth_right) / 2 - eyes
    centre = eyes + 0.45 * down - 0.25 * (nose - eyes)
    side = 0.95 * abs(across) + 1.75 * abs(down)
    return Region(centre.real, centre.imag, max(side, 1.0), cmath.phase(across - 1j * down))


def crop(grey: np.ndarray, region: Region, size: int) -> np.ndarray:
    """Cut a region out, upright, as `size` by `size` pixels."""
    if region.side > MAX_SHRINK * size:
        grey, region = _reduced(grey, region, MAX_SHRINK * size)
    # Sampling a large face sparsely would alias, so sample it twice as densely and then average.
    dense = size if region.side < 1.5 * size else 2 * size
    corner = 0.5 / dense - 0.5
    cos = region.side * math.cos(region.angle)
    sin = region.side * math.sin(region.angle)
    left = region.x + corner * (cos - sin) - 0.5
    top = region.y + corner * (sin + cos) - 0.5
    matrix = np.array([[cos / dense, -sin / dense, left], [sin / dense, cos / dense, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(grey, matrix, (dense, dense), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cut if dense == size else resize(cut, size, size)


def _reduced(grey: np.ndarray, region: Region, max_side: float) -> tuple[np.ndarray, Region]:
    """The part of a picture around a region, halved until the region is no larger than this, and the region in it."""
    halvings = min(math.ceil(math.log2(region.side / max_side)), min(grey.shape[:2]).bit_length() - 1)
    step = 2**halvings
    reach = region.side * (abs(math.cos(region.angle)) + abs(math.sin(region.angle))) / 2 + step
    rows = _whole_steps(region.y - reach, region.y + reach, step, grey.shape[0])
    columns = _whole_steps(region.x - reach, region.x + reach, step, grey.shape[1])
    part = grey[rows, columns]
    for _ in range(halvings):
        part = _halved(part)
    x = (region.x - columns.start) / step
    y = (region.y - rows.start) / step
    return part, Region(x, y, region.side / step, region.angle)


def _whole_steps(low: float, high: float, step: int, length: int) -> slice:
    """The pixels from `low` to `high` that the picture has, widened to whole steps, and never none."""
    count = length // step
    first = min(max(math.floor(low / step), 0), count - 1)
    last = min(max(math.ceil(high / step), first + 1), count)
    return slice(first * step, last * step)


def _halved(grey: np.ndarray) -> np.ndarray:
    """OpenCV shrinks by exactly two about ten times as fast as by any other factor."""
    return cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_AREA)


def resize(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scale a picture, averaging when it shrinks."""
    while grey.size >= HALVE_FROM_PIXELS and grey.shape[0] >= 4 * height and grey.shape[1] >= 4 * width:
        if grey.shape[0] % 2 or grey.shape[1] % 2:
            break
        grey = _halved(grey)
    shrinks = width < grey.shape[1]
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def dim_backlight(cut: np.ndarray) -> np.ndarray:
    """Dim whatever is far brighter than the face in the middle of a crop, so that a window does not set the contrast.

    A crop of a face in ordinary light comes back unchanged.
    """
    edge = len(cut) // 4
    ceiling = BACKLIGHT_RATIO * cv2.mean(cut[edge:-edge, edge:-edge])[0] + 10
    return cut if ceiling >= 255 else np.minimum(cut, np.uint8(ceiling))


def is_half_lit(grey: np.ndarray, face: Region) -> bool:
    """Whether a part of a face is in deep shadow, as under a cap or beside a window."""
    levels = np.sort(crop(grey, face.scaled(0.7), 16), axis=None)
    return bool(levels[len(levels) // 5] < DEEP_SHADOW_RATIO * levels[-len(levels) // 5])


def lift_shadows(grey: np.ndarray, detail: int = 15) -> np.ndarray:
    """The picture with most of the difference between light and shadow taken out.

    A morphological closing fills in whatever is dark and under `detail` pixels across, such as the eyes in a crop of
    a face, and keeps a shadow's edge. What it leaves is the light.
    """
    light = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((detail, detail), np.uint8))
    even = grey / (light + np.float32(2)) ** 0.8
    return cv2.convertScaleAbs(even, alpha=255 / max(float(even.max()), 1.0))


def is_backlit(grey: np.ndarray) -> bool:
    """Whether much of a picture is very bright and some of it dark, as when someone stands before a window."""
    step = max(min(grey.shape) // 40, 1)
    samples = grey[::step, ::step]
    is_bright = np.count_nonzero(samples > WINDOW_LEVEL) > 0.2 * samples.size
    return bool(is_bright and np.count_nonzero(samples < SHADOW_LEVEL) > 0.003 * samples.size)


def shadows(grey: np.ndarray) -> np.ndarray:
    """The picture with everything but its shadows made flat, so that they get all the contrast."""
    return np.minimum(grey, np.uint8(SHADOW_LEVEL))


def standardize(grey: np.ndarray) -> np.ndarray:
    """Take out brightness and contrast; the result has the shape (1, height, width)."""
    mean, deviation = (each.item() for each in cv2.meanStdDev(grey))
    # The added 4 keeps the sensor noise of a blank wall from being stretched to full contrast.
    gain = 1 / (deviation + 4.0)
    standard = cv2.addWeighted(grey, gain, grey, 0.0, -gain * mean, dtype=cv2.CV_32F)
    if gain * (255 - mean) > MAX_DEVIATIONS:
        np.minimum(standard, MAX_DEVIATIONS, out=standard)
    if gain * mean > MAX_DEVIATIONS:
        np.maximum(standard, -MAX_DEVIATIONS, out=standard)
    return standard[None]


@dataclass(frozen=True)
class Placement:
    """Where one scaled copy of a picture lies in the detector's input."""

    left: int
    top: int
    width: int
    height: int


def pyramid(grey: np.ndarray) -> tuple[np.ndarray, list[Placement]]:
    """The detector's input: the picture, and beside it a copy a quarter as wide.

    The detector knows only small faces, which keeps it small. It finds near ones in the copy.
    """
    height, width = grey.shape
    scale = min(DETECTOR_SIDE / max(height, width), 0.75 * DETECTOR_SIDE / min(height, width))
    edge = 12
    beside = round(0.75 * DETECTOR_SIDE) + 10
    corners = [(0, 0), (edge, beside) if width >= height else (beside, edge)]
    canvas = np.zeros((1, DETECTOR_SIDE, DETECTOR_SIDE), np.float32)
    placements = []
    for (left, top), factor in zip(corners, (scale, scale / 4), strict=True):
        place = Placement(left, top, max(round(width * factor), 1), max(round(height * factor), 1))
        grey = resize(grey, place.width, place.height)
        canvas[:, top : top + place.height, left : left + place.width] = standardize(grey)
        placements.append(place)
    return canvas, placements
