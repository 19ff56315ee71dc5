"""Tell whether a picture is squeezed or stretched, as when a recorder halves its width and does not say so.

The key-point model puts its points near where they usually lie, so their proportions alone cannot tell a squeezed
face from a narrow or a turned one. But it still knows an ordinary face at half its width, and none at a quarter. So a
face is squeezed if the model loses it at half its width, and is at least as sure of it at twice its width.
"""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from edge_emotion.perception.face.landmarks import Located, locate
from edge_emotion.perception.face.preprocess import LANDMARKS_SIDE, Region, crop
from edge_emotion.runtime.bundle import Model

USUAL_PROPORTIONS = (0.87, 1.07)
"""The distance between the eyes, over that from eyes to mouth. Most faces lie between these, and are not tested."""
POSSIBLE_PROPORTIONS = (0.8, 1.15)
"""The same for a photograph, where no later test can put a wrong one right."""
TRIAL_STRETCH = 2.0
LOST_PRESENCE = 0.5
DOUBT_ALLOWED = {"narrow": 1.0, "wide": 2.0}
"""How many times the doubt of the face as it is, the model may have of the corrected face.

It learned narrow faces from turned heads, so there the correction must win outright.
"""
SURROUNDINGS = 3
"""The trial picture is this many times as wide as the face, so that it still fills the model's view when squeezed."""
TEST_SECONDS = 0.5
TESTED_FACES = 5
"""Once in that long, up to this many of the largest faces are tested."""
FIRST_TESTS = 6
FIRST_TEST_SECONDS = 0.09
"""The first tests come this close together, so that one wrong result does not stand for long."""
REMEMBERED_TESTS = 20
RAISE_SHARE = 0.5
CLEAR_SHARE = 0.25
"""The share of the tests that must find distortion for the picture to count as distorted, and to stay so."""


class DistortionCheck:
    """Pools the tests of all faces. The shape is the picture's, so one odd face among ordinary ones keeps its label."""

    def __init__(self, model: Model, still: bool) -> None:
        """`model` is the key-point model."""
        self._model = model
        self._ordinary = POSSIBLE_PROPORTIONS if still else USUAL_PROPORTIONS
        self._results: deque[bool] = deque(maxlen=REMEMBERED_TESTS)
        self._tested = -math.inf
        self.distorted = False

    def update(self, grey: np.ndarray, time: float, faces: Sequence[Located]) -> None:
        interval = FIRST_TEST_SECONDS if len(self._results) < FIRST_TESTS else TEST_SECONDS
        if not faces or time - self._tested < interval:
            return
        self._tested = time
        largest = sorted(faces, key=lambda face: -face.region.side)[:TESTED_FACES]
        self._results.extend(_is_distorted(self._model, grey, face, self._ordinary) for face in largest)
        self.distorted = sum(self._results) > (CLEAR_SHARE if self.distorted else RAISE_SHARE) * len(self._results)


def _is_distorted(model: Model, grey: np.ndarray, face: Located, ordinary: tuple[float, float]) -> bool:
    """Whether the face has about half or twice its true width."""
    left, right, _, mouth_left, mouth_right = face.key_points
    proportion = abs(right - left) / max(abs(mouth_left + mouth_right - left - right) / 2, 1e-6)
    if ordinary[0] <= proportion <= ordinary[1]:
        return False
    kind = "narrow" if proportion < ordinary[0] else "wide"
    correction = TRIAL_STRETCH if kind == "narrow" else 1 / TRIAL_STRETCH
    # The picture is squeezed along its own axes, however the head is tilted.
    around = Region(face.region.x, face.region.y, SURROUNDINGS * face.region.side)
    picture = crop(grey, around, SURROUNDINGS * LANDMARKS_SIDE)
    if _presence_when_stretched(model, picture, face, 1 / correction) >= LOST_PRESENCE:
        return False
    doubt = 1 - _presence_when_stretched(model, picture, face, correction)
    return doubt <= DOUBT_ALLOWED[kind] * (1 - face.presence)


def _presence_when_stretched(model: Model, picture: np.ndarray, face: Located, stretch: float) -> float:
    """How sure the model is of the face in the middle of a picture, if it is made this many times as wide as high."""
    stretched = cv2.resize(picture, None, fx=math.sqrt(stretch), fy=1 / math.sqrt(stretch))
    height, width = stretched.shape
    return locate(model, stretched, Region(width / 2, height / 2, LANDMARKS_SIDE, face.region.angle)).presence
