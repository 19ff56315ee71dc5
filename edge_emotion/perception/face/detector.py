"""Find faces anywhere in a picture."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from edge_emotion.perception.face.preprocess import (
    DETECTOR_FACE_SIDE,
    DETECTOR_SIDE,
    DETECTOR_STRIDE,
    Placement,
    Region,
    frame_face,
    is_half_lit,
    lift_shadows,
    pyramid,
    resize,
)
from edge_emotion.runtime.bundle import Model

MAX_CELLS = 400
"""Bounds the work on a crowd; the best-scoring cells are kept. A face fills about five."""
WIDE_ASPECT = 1.45
"""A picture whose width is more than this many times its height is searched in two parts."""
TILE_LEVELS = 2
"""A still picture is also searched in tiles of half its size, and of a quarter."""
TILE_STEP = 0.75
"""Tiles begin at most this share of their size apart, so that a small face is whole in one of them."""
SHADOW_DETAIL = 21
"""In the detector's input, a dark patch of fewer pixels across than this is a feature, and not a shadow."""


def search_columns(height: int, width: int) -> list[slice]:
    """The parts of a picture that the detector searches in turn, as ranges of columns.

    Its input fits a 4:3 picture. Whole, a wider one would have to shrink further, and small faces would be lost.
    The two parts overlap, so every face is whole in one of them.
    """
    if width <= WIDE_ASPECT * height:
        return [slice(0, width)]
    part = round(max(4 / 3 * height, 0.65 * width))
    return [slice(0, part), slice(width - part, width)]


def search_tiles(height: int, width: int) -> Iterator[tuple[slice, slice]]:
    """The columns and rows of ever smaller parts of a picture, in which the small faces of a group are large enough.

    There are none of a size that the detector would have to enlarge.
    """
    tile_width = max(width, height)
    for _ in range(TILE_LEVELS):
        tile_width //= 2
        if tile_width >= DETECTOR_SIDE:
            yield from product(_overlapping(width, tile_width), _overlapping(height, 3 * tile_width // 4))


def _overlapping(length: int, part: int) -> list[slice]:
    spare = max(length - part, 0)
    starts = np.linspace(0, spare, math.ceil(spare / (TILE_STEP * part)) + 1)
    return [slice(round(start), round(start) + part) for start in starts]


def same_face(one: Region, other: Region) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.5 * max(one.side, other.side)


def _is_duplicate(x: float, y: float, side: float, found: list[tuple[Region, float]]) -> bool:
    """Whether a candidate was found already. A part of a face can look like a small face, and is not the whole."""
    for other, _ in found:
        if 0.5 < side / other.side < 2 and math.hypot(x - other.x, y - other.y) < 0.5 * max(side, other.side):
            return True
    return False


def decode_candidates(
    score: np.ndarray, shape: np.ndarray, placements: list[Placement], size: tuple[int, ...], threshold: float
) -> list[tuple[Region, float]]:
    """The detector's outputs as regions in a picture of this (height, width), with their logits, best first."""
    logits = score[0, 0]
    rows, columns = np.nonzero(logits > math.log(threshold / (1 - threshold)))
    found: list[tuple[Region, float]] = []
    best = np.argsort(-logits[rows, columns], kind="stable")[:MAX_CELLS]
    rows = rows[best]
    columns = columns[best]
    for row, column, values in zip(rows.tolist(), columns.tolist(), shape[0][:, rows, columns].T.tolist(), strict=True):
        x = (column + 0.5 + values[0]) * DETECTOR_STRIDE
        y = (row + 0.5 + values[1]) * DETECTOR_STRIDE
        for place in placements:
            if 0 <= x - place.left < place.width and 0 <= y - place.top < place.height:
                scale = size[1] / place.width
                side = DETECTOR_FACE_SIDE * math.exp(values[2]) * scale
                centre = ((x - place.left) * scale, (y - place.top) * size[0] / place.height)
                if not _is_duplicate(*centre, side, found):
                    angle = frame_face(list(map(complex, values[3::2], values[4::2]))).angle
                    found.append((Region(*centre, side, angle), float(logits[row, column])))
    return found


def detect(
    model: Model, grey: np.ndarray, columns: slice = slice(0, None), rows: slice = slice(0, None)
) -> list[tuple[Region, float]]:
    """Candidates in this part of a picture, best first. The key-point model has the last word on each."""
    part = grey[rows, columns]
    canvas, placements = pyramid(part)
    score, shape = model(canvas)
    found = decode_candidates(score, shape, placements, part.shape, model.calibration["threshold"])
    return [(replace(region, x=region.x + columns.start, y=region.y + rows.start), logit) for region, logit in found]


def detect_half_lit(model: Model, grey: np.ndarray) -> list[tuple[Region, float]]:
    """Candidates that are partly in deep shadow. In the picture as it is, the detector finds only their lit part."""
    height, width = grey.shape
    shrink = max(max(height, width) / DETECTOR_SIDE, 1.0)
    small = resize(grey, math.ceil(width / shrink), math.ceil(height / shrink))
    return [
        (Region(shrink * region.x, shrink * region.y, shrink * region.side, region.angle), logit)
        for region, logit in detect(model, lift_shadows(small, SHADOW_DETAIL))
        if is_half_lit(small, region)
    ]
