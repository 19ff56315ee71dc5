"""Find faces anywhere in a picture."""

import math

import numpy as np

from edge_emotion.perception.face.preprocess import (
    DETECTOR_FACE_SIDE,
    DETECTOR_STRIDE,
    Placement,
    Region,
    face_region,
    pyramid,
)
from edge_emotion.runtime.bundle import Model

MAX_CELLS = 200
"""Bounds the work on a crowd; the best-scoring cells are kept."""


def same_face(one: Region, other: Region) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.5 * max(one.side, other.side)


def decode_candidates(
    score: np.ndarray, shape: np.ndarray, placements: list[Placement], size: tuple[int, ...], threshold: float
) -> list[tuple[Region, float]]:
    """The detector's outputs as regions in a picture of this (height, width), with their logits, best first."""
    logits = score[0, 0]
    rows, columns = np.nonzero(logits > math.log(threshold / (1 - threshold)))
    found: list[tuple[Region, float]] = []
    best = np.argsort(-logits[rows, columns], kind="stable")[:MAX_CELLS]
    rows, columns = rows[best], columns[best]
    for row, column, values in zip(rows.tolist(), columns.tolist(), shape[0][:, rows, columns].T.tolist(), strict=True):
        x, y = (column + 0.5 + values[0]) * DETECTOR_STRIDE, (row + 0.5 + values[1]) * DETECTOR_STRIDE
        for place in placements:
            if 0 <= x - place.left < place.width and 0 <= y - place.top < place.height:
                scale = size[1] / place.width
                side = DETECTOR_FACE_SIDE * math.exp(values[2]) * scale
                region = Region((x - place.left) * scale, (y - place.top) * size[0] / place.height, side)
                if not any(same_face(region, other) for other, _ in found):
                    angle = face_region(np.reshape(values[3:], (5, 2))).angle
                    found.append((Region(region.x, region.y, side, angle), float(logits[row, column])))
    return found


def detect(model: Model, grey: np.ndarray) -> list[tuple[Region, float]]:
    """Candidates, best first. The key-point model has the last word on each."""
    canvas, placements = pyramid(grey)
    score, shape = model(canvas)
    return decode_candidates(score, shape, placements, grey.shape, model.calibration["threshold"])
