"""Frames in, sightings out. The detector runs now and then; the key-point model follows faces in between."""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from edge_emotion.evidence import Box, Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.detector import detect, detect_half_lit, same_face, search_columns, search_tiles
from edge_emotion.perception.face.distortion import DistortionCheck
from edge_emotion.perception.face.expression import ScoreCache, read_face
from edge_emotion.perception.face.landmarks import Located, locate
from edge_emotion.perception.face.preprocess import Region, is_backlit, shadows
from edge_emotion.perception.face.stillness import StillnessCheck
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer

UNCONFIRMED_SECONDS = 2.0
"""A followed face that neither model has been sure of for this long has slid onto the background."""
RETRY_SECONDS = 1.0
"""Keep looking where a face was lost: after a hand or a head turn it is usually back in the same place."""
MIN_SIMILARITY = 0.6
"""Where a followed face's thumbnail correlates less than this with its last one, the picture has cut away."""
MAX_TILT = math.radians(75)
"""A new face that is tilted further is not taken up: the camera is on its side, and needs the `rotate` setting."""
SHADOWS_SECONDS = 1.0
"""In a backlit picture, the detector searches the shadows too, but no more often than this."""
HALF_LIT_SECONDS = 2.0
HALF_LIT_AGAIN_SECONDS = 20.0
"""How often at most it searches for half-lit faces: for a new place, and for one that it has searched before."""
HALF_LIT_PLACES = 16
UNITS_SECONDS = 0.19
"""Action units are measured at the first of the expression model's turns that comes this long after the last."""
MIN_FACE_PIXELS = 14
SURE_LOGIT = 3.9
"""A score of 98%. A face on someone's chest with less is more likely a print on their shirt than a child."""


@dataclass(frozen=True)
class _Trail:
    """A face that is being followed."""

    face: Located
    seen: float
    """When it was last located."""
    confirmed: float
    """When either model was last sure of it."""
    scores: ScoreCache = field(default_factory=ScoreCache)


class FaceReader:
    """Finds, follows and reads the faces in one stream of grey pictures."""

    def __init__(
        self,
        bundle: Bundle,
        max_faces: int,
        timed: Timer = UNTIMED,
        units: UnitsReader | None = None,
        eager: bool = False,
        still: bool = False,
        reuses_scores: bool = False,
    ) -> None:
        """An `eager` reader searches at every turn while it follows a face, even if nothing else moves.

        A `still` picture need not keep up with anything, so it is searched for smaller faces too.

        With `reuses_scores`, a face that has not changed keeps its scores for a turn or two.
        """
        self._detector = bundle.model(specs.DETECTOR)
        self._landmarks = bundle.model(specs.LANDMARKS)
        self._expression = bundle.model(specs.EXPRESSION)
        self._max_faces = max_faces
        self._timed = timed
        self._units = units
        self._eager = eager
        self._still = still
        self._reuses_scores = reuses_scores
        self._distortion = DistortionCheck(self._landmarks, self._still)
        self._half_lit_searched = -math.inf
        self._half_lit_places: list[Region] = []
        self._last_followed = -math.inf
        self._units_measured = -math.inf
        self._shadows_searched = -math.inf
        self._unsearched: list[slice] = []
        """The parts of a wide picture that are still to be searched in this round."""
        self._trails: list[_Trail] = []
        self._size: tuple[int, ...] = ()
        self._stillness = StillnessCheck()

    @property
    def following(self) -> bool:
        return bool(self._trails)

    @property
    def last_activity(self) -> float:
        """When a face was last followed, or the picture last changed."""
        return max(self._last_followed, self._stillness.changed)

    @property
    def distorted(self) -> bool:
        """Whether the picture is squeezed or stretched, to judge by its faces."""
        return self._distortion.distorted

    @property
    def regions(self) -> list[Region]:
        """Where each face lies. Those of the latest sightings come first, in the same order."""
        return [trail.face.region for trail in self._trails]

    def wipe(self) -> None:
        """Forget every face, and overwrite the thumbnails that were kept."""
        for trail in self._trails:
            trail.face.thumbnail.fill(0)
            trail.scores.wipe()
        self._stillness.wipe()
        self._distortion = DistortionCheck(self._landmarks, self._still)
        self._size = ()
        self._trails = []
        self._half_lit_places = []
        self._unsearched = []

    def look(self, grey: np.ndarray, time: float, search: bool = True, read: bool = True) -> list[Sighting]:
        """Follow the known faces; with `search`, also look for new ones; with `read`, read expressions."""
        first = grey.shape != self._size
        if first:
            self.wipe()
            self._size = grey.shape
        seen, lost, cut = self._follow(grey, time)
        known = len(seen)
        whole = first or cut
        if (search or whole) and self._is_worth_searching(grey, time, seen):
            with self._timed("detect"):
                self._search(grey, time, whole, seen)
        self._distortion.update(grey, time, [trail.face for trail in seen])
        measure = read and time - self._units_measured >= UNITS_SECONDS
        if measure:
            self._units_measured = time
        sightings = []
        for index, trail in enumerate(seen):
            expression = units = None
            if (read or index >= known) and not self.distorted:
                with self._timed("expression"):
                    cache = trail.scores if self._reuses_scores else None
                    expression = read_face(self._expression, grey, trail.face, cache)
                if self._units and (measure or index >= known):
                    with self._timed("units"):
                        units = self._units.measure(grey, trail.face.region, expression)
            face = trail.face
            box = box_of(face.region, grey.shape)
            masked = face.covered > 0.5
            sightings.append(Sighting(box, face.mouth, expression, units, face.head, self.distorted, masked))
        self._trails = seen + [trail for trail in lost if _is_new(trail.face.region, seen)][: self._max_faces]
        if self._trails:
            self._last_followed = time
        return sightings

    def _follow(self, grey: np.ndarray, time: float) -> tuple[list[_Trail], list[_Trail], bool]:
        """The faces that are still seen, those that may come back, and whether the picture cut away from one."""
        seen: list[_Trail] = []
        lost = []
        cut = False
        latest = max((trail.seen for trail in self._trails), default=time)
        for trail in self._trails:
            with self._timed("follow"):
                face = locate(self._landmarks, grey, trail.face.region)
            confirmed = time if face.presence >= self._landmarks.calibration["accept"] else trail.confirmed
            unbroken = trail.seen == latest and time - confirmed < UNCONFIRMED_SECONDS
            admitted = self._admits(face, "keep" if unbroken else "accept", seen)
            if admitted and _similarity(face.thumbnail, trail.face.thumbnail) >= MIN_SIMILARITY:
                seen.append(_Trail(face, time, confirmed, trail.scores))
                continue
            # What is there now passes for a face, but is not what was there before. The detector must decide.
            cut = cut or admitted
            if time - trail.seen < RETRY_SECONDS:
                lost.append(trail)
        return seen, lost, cut

    def _search(self, grey: np.ndarray, time: float, whole: bool, seen: list[_Trail]) -> None:
        """Run the detector, and add the new faces to `seen`."""
        candidates = self._candidates(grey, time, whole)
        self._take_up(candidates, grey, time, seen)
        turned_down = [region for region, _ in candidates if _is_new(region, seen)]
        if self._may_be_half_lit(turned_down, time) or (self._still and not seen):
            self._half_lit_searched = time
            self._half_lit_places = [*self._half_lit_places, *turned_down][-HALF_LIT_PLACES:]
            self._take_up(detect_half_lit(self._detector, grey), grey, time, seen)
        if self._still:
            self._take_up(self._small_candidates(grey), grey, time, seen)

    def _may_be_half_lit(self, turned_down: list[Region], time: float) -> bool:
        """A candidate that was turned down may be the lit part of a face. One that stays is more likely furniture."""
        is_known = all(any(same_face(each, place) for place in self._half_lit_places) for each in turned_down)
        wait = HALF_LIT_AGAIN_SECONDS if is_known else HALF_LIT_SECONDS
        return bool(turned_down) and time - self._half_lit_searched >= wait

    def _candidates(self, grey: np.ndarray, time: float, whole: bool) -> list[tuple[Region, float]]:
        """What the detector finds in the next part of the picture, or in the `whole` of it, best first."""
        parts = self._unsearched if self._unsearched and not whole else search_columns(*grey.shape)
        count = len(parts) if whole else 1
        self._unsearched = parts[count:]
        found = [candidate for part in parts[:count] for candidate in detect(self._detector, grey, part)]
        if time - self._shadows_searched >= SHADOWS_SECONDS and is_backlit(grey):
            self._shadows_searched = time
            found += detect(self._detector, shadows(grey))
        return sorted(found, key=lambda candidate: -candidate[1])

    def _small_candidates(self, grey: np.ndarray) -> list[tuple[Region, float]]:
        """What the detector finds in tiles of the picture, best first."""
        found = [each for tile in search_tiles(*grey.shape) for each in detect(self._detector, grey, *tile)]
        return sorted(found, key=lambda candidate: -candidate[1])

    def _take_up(
        self, candidates: list[tuple[Region, float]], grey: np.ndarray, time: float, seen: list[_Trail]
    ) -> None:
        """Confirm the faces in `seen` that the detector found again, and add the new ones."""
        fresh = []
        for region, logit in candidates:
            matches = [index for index, trail in enumerate(seen) if same_face(region, trail.face.region)]
            for index in matches:
                seen[index] = replace(seen[index], confirmed=time)
            if not matches:
                fresh.append((region, logit < SURE_LOGIT))
        # In a crowd, the clear faces come first, and of those the nearest.
        for region, doubtful in sorted(fresh[: 4 * self._max_faces], key=lambda each: (each[1], -each[0].side)):
            printed = doubtful and any(_on_chest(region, trail.face.region) for trail in seen)
            if len(seen) < self._max_faces and not printed and _is_new(region, seen):
                face = locate(self._landmarks, grey, region)
                if abs(face.region.angle) <= MAX_TILT and self._admits(face, "accept", seen):
                    seen.append(_Trail(face, time, time))

    def _admits(self, face: Located, threshold: str, seen: list[_Trail]) -> bool:
        """Whether a face may join those seen. `threshold` names the presence that it needs in the calibration."""
        region = face.region
        height, width = self._size
        plausible = region.side >= MIN_FACE_PIXELS and 0 < region.x < width and 0 < region.y < height
        sure = face.presence >= self._landmarks.calibration[threshold]
        return sure and plausible and len(seen) < self._max_faces and _is_new(region, seen)

    def _is_worth_searching(self, grey: np.ndarray, time: float, seen: list[_Trail]) -> bool:
        """Whether the detector could add anything: a new face, a lost one, or its word on a doubted one."""
        doubted = len(seen) < len(self._trails) or any(trail.confirmed < time for trail in seen)
        if doubted or (seen and self._eager):
            self._stillness.wipe()
            return True
        if len(seen) == self._max_faces:
            return False
        return bool(self._unsearched) or self._stillness.needs_search(grey, time, [each.face.region for each in seen])


def _similarity(one: np.ndarray, other: np.ndarray) -> float:
    """The correlation of two float32 pictures of one size. It is the same sum as for two histograms."""
    return cv2.compareHist(one, other, cv2.HISTCMP_CORREL)


def _is_new(region: Region, trails: list[_Trail]) -> bool:
    return not any(same_face(region, trail.face.region) for trail in trails)


def _on_chest(region: Region, face: Region) -> bool:
    return abs(region.x - face.x) < 0.8 * face.side and 0.8 < (region.y - face.y) / face.side < 3


def box_of(region: Region, size: tuple[int, ...]) -> Box:
    """Brow to chin and cheek to cheek, cut to the frame."""
    height, width = size
    half_width = (0.42 + 0.1 * abs(math.sin(region.angle))) * region.side
    half_height = 0.52 * region.side
    left = max((region.x - half_width) / width, 0.0)
    top = max((region.y - half_height) / height, 0.0)
    right = min((region.x + half_width) / width, 1.0)
    bottom = min((region.y + half_height) / height, 1.0)
    return (left, top, right - left, bottom - top)
