"""Read the expression of an aligned face, and judge how far to trust it."""

import cv2
import numpy as np

from edge_emotion.evidence import Evidence, ramp
from edge_emotion.perception.calibration import calibrated
from edge_emotion.perception.face.landmarks import Located
from edge_emotion.perception.face.preprocess import (
    EXPRESSION_SIDE,
    crop,
    is_half_lit,
    lift_shadows,
    resize,
    standardize,
)
from edge_emotion.runtime.bundle import Model

COVERED_QUALITY = 0.05
"""The share of its quality that a face in a medical mask keeps. That is too little for a label, so the voice leads."""
THUMBNAIL_SIDE = 12
STEADY_CONTRAST = 0.2
"""A face is steady while no cell of its thumbnail has changed by this share of the face's contrast."""
MAX_REUSES = 2


class ScoreCache:
    """One face's latest scores, which stand in for the model while the face is steady."""

    def __init__(self) -> None:
        self._thumbnail = np.zeros((THUMBNAIL_SIDE, THUMBNAIL_SIDE), np.float32)
        """The light and dark of the face that the model last read, too coarse to show who it is."""
        self._scores = np.zeros(0)
        self._reuses_left = 0

    def scores(self, model: Model, face: np.ndarray) -> np.ndarray:
        """`face` is the model's input."""
        thumbnail = resize(face[0], THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        if self._reuses_left and cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) < STEADY_CONTRAST:
            self._reuses_left -= 1
        else:
            self._thumbnail[:] = thumbnail
            self._scores = _scores(model, face)
            self._reuses_left = MAX_REUSES
        return self._scores

    def wipe(self) -> None:
        self._thumbnail.fill(0)
        self._reuses_left = 0


def read_face(model: Model, grey: np.ndarray, face: Located, cache: ScoreCache | None = None) -> Evidence:
    """Read a face that was located in a picture. Its quality falls when it is small, turned, cut off or covered."""
    height, width = grey.shape
    left, right, nose, mouth_left, mouth_right = face.key_points
    # How far the nose stands from the middle of the face: about 0.1 at 30 degrees of yaw, 0.2 in profile.
    turn = abs(((nose - (left + right + mouth_left + mouth_right) / 4) / face.region.across).real)
    in_frame = all(0 <= point.real < width and 0 <= point.imag < height for point in face.key_points)
    quality = ramp(face.region.side, 14, 44) * ramp(turn, 0.2, 0.07) * (1.0 if in_frame else 0.1)
    quality *= ramp(face.presence, 0.5, 0.98)  # Something may be in front of it.
    quality *= 1 - (1 - COVERED_QUALITY) * ramp(face.covered, 0.3, 0.7)
    aligned = crop(grey, face.region, EXPRESSION_SIDE)
    return _read(model, lift_shadows(aligned) if is_half_lit(grey, face.region) else aligned, quality, cache)


def read_crop(model: Model, grey: np.ndarray) -> Evidence | None:
    """Read a picture that is already a face crop. One with nothing to see in it is no evidence."""
    evidence = _read(model, resize(grey, EXPRESSION_SIDE, EXPRESSION_SIDE), ramp(min(grey.shape), 14, 44))
    return evidence if evidence.quality > 0 else None


def _read(model: Model, aligned: np.ndarray, quality: float, cache: ScoreCache | None = None) -> Evidence:
    contrast = cv2.meanStdDev(aligned)[1].item()
    sharpness = cv2.meanStdDev(cv2.Laplacian(aligned, cv2.CV_16S))[1].item() / (contrast + 1)
    face = standardize(aligned)
    scores = cache.scores(model, face) if cache else _scores(model, face)
    return Evidence(scores, quality * ramp(contrast, 2, 14) * ramp(sharpness, 0.05, 0.25))


def _scores(model: Model, face: np.ndarray) -> np.ndarray:
    return calibrated(model, *(output.ravel() for output in model(face)))
