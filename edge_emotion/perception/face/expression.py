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


def read_face(model: Model, grey: np.ndarray, face: Located) -> Evidence:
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
    return _read(model, lift_shadows(aligned) if is_half_lit(grey, face.region) else aligned, quality)


def read_crop(model: Model, grey: np.ndarray) -> Evidence | None:
    """Read a picture that is already a face crop. One with nothing to see in it is no evidence."""
    evidence = _read(model, resize(grey, EXPRESSION_SIDE, EXPRESSION_SIDE), ramp(min(grey.shape), 14, 44))
    return evidence if evidence.quality > 0 else None


def _read(model: Model, aligned: np.ndarray, quality: float) -> Evidence:
    contrast = cv2.meanStdDev(aligned)[1].item()
    sharpness = cv2.meanStdDev(cv2.Laplacian(aligned, cv2.CV_16S))[1].item() / (contrast + 1)
    scores = calibrated(model, *(output.ravel() for output in model(standardize(aligned))))
    return Evidence(scores, quality * ramp(contrast, 2, 14) * ramp(sharpness, 0.05, 0.25))
