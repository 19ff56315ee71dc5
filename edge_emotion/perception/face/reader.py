"""Frames in, sightings out. The detector runs now and then; the key-point model follows faces in between."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge_emotion.evidence import Box, Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.detector import detect, same_face
from edge_emotion.perception.face.expression import read_face
from edge_emotion.perception.face.landmarks import Located, locate
from edge_emotion.perception.face.preprocess import Region, resize
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer

UNCONFIRMED_SECONDS = 2.0
"""A followed face that neither model has been sure of for this long has slid onto the background."""
RETRY_SECONDS = 1.0
"""Keep looking where a face was lost: after a hand or a head turn it is usually back in the same place."""
STILL_SECONDS = 2.0
"""The longest that the detector rests while an empty picture does not change."""
STILL_LEVELS = 6
UNITS_SECONDS = 0.19
"""Action units are measured at the first of the expression model's turns that comes this long after the last."""
MIN_FACE_PIXELS = 14
SURE_LOGIT = 4.6
"""A score of 99%. A face on someone's chest with less is more likely a print on their shirt than a child."""


@dataclass(frozen=True)
class _Trail:
    face: Located
    seen: float
    confirmed: float


class FaceReader:
    def __init__(
        self, bundle: Bundle, max_faces: int, timed: Timer = UNTIMED, units: UnitsReader | None = None
    ) -> None:
        self._detector, self._landmarks = bundle.model(specs.DETECTOR), bundle.model(specs.LANDMARKS)
        self._expression = bundle.model(specs.EXPRESSION)
        self._max_faces, self._timed = max_faces, timed
        self._units, self._measured = units, -math.inf
        self._trails: list[_Trail] = []
        self._size: tuple[int, ...] = ()
        self._empty: tuple[float, np.ndarray] | None = None

    @property
    def following(self) -> bool:
        return bool(self._trails)

    def wipe(self) -> None:
        if self._empty:
            self._empty[1].fill(0)
        self._size, self._trails, self._empty = (), [], None

    def look(self, grey: np.ndarray, time: float, search: bool = True, read: bool = True) -> list[Sighting]:
        """Follow the known faces; with `search`, also look for new ones; with `read`, read expressions."""
        if grey.shape != self._size:
            self._size, self._trails, self._empty, search = grey.shape, [], None, True
        seen, lost = self._follow(grey, time)
        known = len(seen)
        if search and not self._still_empty(grey, time):
            with self._timed("detect"):
                self._search(grey, time, seen)
        sightings, measure = [], read and time - self._measured >= UNITS_SECONDS
        self._measured = time if measure else self._measured
        for index, trail in enumerate(seen):
            expression = units = None
            if read or index >= known:
                with self._timed("expression"):
                    expression = read_face(self._expression, grey, trail.face)
                if self._units and (measure or index >= known):
                    with self._timed("units"):
                        units = self._units.measure(grey, trail.face.region, expression)
            sightings.append(Sighting(_box(trail.face.region, grey.shape), trail.face.mouth, expression, units))
        self._trails = seen + [trail for trail in lost if _is_new(trail.face.region, seen)][: self._max_faces]
        return sightings

    def _follow(self, grey: np.ndarray, time: float) -> tuple[list[_Trail], list[_Trail]]:
        seen: list[_Trail] = []
        lost = []
        latest = max((trail.seen for trail in self._trails), default=time)
        for trail in self._trails:
            with self._timed("follow"):
                face = locate(self._landmarks, grey, trail.face.region)
            confirmed = time if face.presence >= self._landmarks.calibration["accept"] else trail.confirmed
            unbroken = trail.seen == latest and time - confirmed < UNCONFIRMED_SECONDS
            if self._admits(face, "keep" if unbroken else "accept", seen):
                seen.append(_Trail(face, time, confirmed))
            elif time - trail.seen < RETRY_SECONDS:
                lost.append(trail)
        return seen, lost

    def _search(self, grey: np.ndarray, time: float, seen: list[_Trail]) -> None:
        fresh = []
        for region, logit in detect(self._detector, grey):
            matches = [index for index, trail in enumerate(seen) if same_face(region, trail.face.region)]
            for index in matches:
                seen[index] = replace(seen[index], confirmed=time)
            if not matches:
                fresh.append((region, logit < SURE_LOGIT))
        # In a crowd, the clear faces come first, and of those the nearest.
        for region, doubtful in sorted(fresh[: 4 * self._max_faces], key=lambda each: (each[1], -each[0].side)):
            printed = doubtful and any(_on_chest(region, trail.face.region) for trail in seen)
            if len(seen) < self._max_faces and not printed:
                face = locate(self._landmarks, grey, region)
                if self._admits(face, "accept", seen):
                    seen.append(_Trail(face, time, time))

    def _admits(self, face: Located, threshold: str, seen: list[_Trail]) -> bool:
        region, (height, width) = face.region, self._size
        plausible = region.side >= MIN_FACE_PIXELS and 0 < region.x < width and 0 < region.y < height
        sure = face.presence >= self._landmarks.calibration[threshold]
        return sure and plausible and len(seen) < self._max_faces and _is_new(region, seen)

    def _still_empty(self, grey: np.ndarray, time: float) -> bool:
        """Whether the last search found nobody and nothing has moved since."""
        if self._trails:
            self._empty = None
            return False
        thumbnail = resize(grey, 40, 30)
        if self._empty:
            since, before = self._empty
            if time - since < STILL_SECONDS and cv2.absdiff(thumbnail, before).max() < STILL_LEVELS:
                return True
        self._empty = (time, thumbnail)
        return False


def _is_new(region: Region, trails: list[_Trail]) -> bool:
    return not any(same_face(region, trail.face.region) for trail in trails)


def _on_chest(region: Region, face: Region) -> bool:
    return abs(region.x - face.x) < 0.8 * face.side and 0.8 < (region.y - face.y) / face.side < 3


def _box(region: Region, size: tuple[int, ...]) -> Box:
    """Brow to chin and cheek to cheek, cut to the frame."""
    height, width = size
    half_width, half_height = (0.42 + 0.1 * abs(math.sin(region.angle))) * region.side, 0.52 * region.side
    left, top = max((region.x - half_width) / width, 0.0), max((region.y - half_height) / height, 0.0)
    right, bottom = min((region.x + half_width) / width, 1.0), min((region.y + half_height) / height, 1.0)
    return (left, top, right - left, bottom - top)
