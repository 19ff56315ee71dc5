"""Measures the faces in evenly spaced frames, for the table of frames.

The scheduler's turns fall unevenly on a recording's frames. These measurements go to no tracker, so asking for the
table changes no other result.
"""

import math
from dataclasses import replace

import numpy as np

from edge_emotion.evidence import Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.expression import read_face
from edge_emotion.perception.face.landmarks import locate
from edge_emotion.perception.face.preprocess import Region
from edge_emotion.perception.face.reader import box_of
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings

Sample = tuple[Sighting, np.ndarray]
"""A face with its expression, and its action units."""
EARLY_FRAMES = 0.55
"""A frame that is this much of a frame early is taken. So the step between samples is always the same."""


class FaceSampler:
    """Takes the frames at the whole step that comes nearest to `expression_hz`."""

    def __init__(self, settings: Settings, bundle: Bundle) -> None:
        self._seconds = 1 / settings.expression_hz
        self._landmarks = bundle.model(specs.LANDMARKS)
        self._expression = bundle.model(specs.EXPRESSION)
        self._units = UnitsReader(bundle, settings.threads)
        self._last_frame = -math.inf
        self._last_sample = -math.inf

    def is_due(self, time: float) -> bool:
        """Call it for every frame."""
        due = time - self._last_sample >= self._seconds - EARLY_FRAMES * (time - self._last_frame)
        self._last_frame = time
        if due:
            self._last_sample = time
        return due

    def measure(self, grey: np.ndarray, sighting: Sighting, region: Region, is_fresh: bool) -> Sample | None:
        """A face that was last seen so. If that `is_fresh`, it was in this very frame. None if it cannot be read."""
        if sighting.distorted:
            return None
        if not (is_fresh and sighting.expression):
            face = locate(self._landmarks, grey, region)
            if face.presence < self._landmarks.calibration["keep"]:
                return None
            region = face.region
            expression = read_face(self._expression, grey, face)
            sighting = Sighting(box_of(region, grey.shape), face.mouth, expression, head=face.head)
        if sighting.expression is None:
            return None
        # A face that is poorly seen is measured too. The table gives its quality, to filter by.
        units = self._units.measure(grey, region, replace(sighting.expression, quality=1.0))
        return None if units is None else (sighting, units)
