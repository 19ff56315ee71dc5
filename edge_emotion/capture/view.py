"""Tell whether a camera that still delivers has been covered, or turned away.

No picture is kept. The usual view is remembered as its overall brightness and, for each of 48 cells, how strong its
edges are and which ways they run.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_emotion.evidence import Box

ROWS = 6
COLUMNS = 8
CELL_SIDE = 20
"""Pixels, in the reduced picture that is measured."""
DIRECTIONS = 8
MIN_CELLS = 8
"""Nothing is concluded from fewer cells than this."""

MIN_DETAIL = 0.006
"""A cell has detail if its fine contrast, without the noise, is this share of its brightness."""
MAX_NOISE = 1.5
"""The fine contrast of the plainest cells is taken for noise, up to this many grey levels."""
BLANK_SHARE = 0.12
"""A picture is blank if a smaller share of its cells has detail. A camera's own time stamp fills fewer."""
FLAT_CONTRAST = 1e-5
"""A picture of one exact grey level, such as a recording's filler, shows no cover. Live, it is `black` or `frozen`."""
KEPT_CONTRAST = 0.45
FADED_SHARE = 0.25
"""A view is smeared or covered if under this share of its cells keep `KEPT_CONTRAST` of their usual contrast."""

MIN_SIMILARITY = 0.85
"""A cell looks as it did if the directions of its edges correlate this well."""
MOVED_SHARE = 0.2
SAME_SHARE = 0.5
"""A view is another if under the first share of its cells look as they did, and the same from the second share on."""

SETTLING_CHECKS = 3
"""A cell's usual look is known after this many checks."""
MEMORY_CHECKS = 150
"""It then follows slow changes, such as daylight, over this many."""
NEW_VIEW_SECONDS = 600.0
"""Once the usual view has been gone for this long, any in which a face is seen takes its place."""


@dataclass
class _Edges:
    """What is measured of a picture. The arrays have a row for each cell, and hardly change when the light dims."""

    level: float
    contrast: np.ndarray
    """The fine contrast, as a share of the cell's brightness."""
    detail: np.ndarray
    """The same without the sensor's noise."""
    directions: np.ndarray
    """A histogram of the gradients, with zero mean and unit length."""


@dataclass(frozen=True)
class Findings:
    """What one picture shows. None says that it cannot tell."""

    covered: bool
    moved: bool | None


class ViewCheck:
    """Learns a camera's usual view, and compares a picture with it every few seconds."""

    def __init__(self, mask: Sequence[Box] = ()) -> None:
        self._unmasked = ~_cells_in(mask)
        self._previous: _Edges | None = None
        self._usual = _measure(np.zeros((1, 1), np.uint8))
        self._checks = np.zeros(ROWS * COLUMNS)
        """How often each cell has been learned from."""
        self._last_usual = math.inf
        """When the view last was the usual one."""

    def check(self, grey: np.ndarray, time: float, faces: Sequence[Box]) -> Findings:
        """Compare a picture, in which these faces were found, with the usual view."""
        if faces and time - self._last_usual > NEW_VIEW_SECONDS:
            self._checks.fill(0)
        edges = _measure(grey)
        previous = self._previous or edges
        self._previous = edges
        visible = self._unmasked & ~_cells_in([_body(face) for face in faces])
        known = (self._checks >= SETTLING_CHECKS) & (self._usual.detail >= MIN_DETAIL)
        alike = _share(_is_alike(edges, self._usual), known & visible)
        kept = _share(edges.contrast >= KEPT_CONTRAST * self._usual.detail, known & visible)
        # Each comparison is false if its share is unknown.
        is_faded = kept < (SAME_SHARE if alike < MOVED_SHARE else FADED_SHARE)  # A finger has an edge of its own.
        is_blank = self._is_blank(edges) and not alike >= SAME_SHARE  # A very dim view still has its directions.
        if is_blank and not (is_faded or edges.contrast.max() > FLAT_CONTRAST):
            return Findings(covered=False, moved=None)
        if not faces and (is_faded or is_blank):
            return Findings(covered=True, moved=None)
        if alike < MOVED_SHARE:
            # A crowd that streams past, or a robot on its way, never holds still.
            steady = _share(_is_alike(edges, previous), visible & (edges.detail >= MIN_DETAIL))
            return Findings(covered=False, moved=True if steady >= SAME_SHARE else None)
        if known.sum() >= MIN_CELLS and not alike >= SAME_SHARE:
            return Findings(covered=False, moved=None)  # People hide most of it.
        self._learn(edges, visible)
        self._last_usual = time
        return Findings(covered=False, moved=False)

    def _is_blank(self, edges: _Edges) -> bool:
        """Whether the picture has next to no detail, and is not a bare wall before which faces have been seen."""
        is_bare_wall = _share(self._usual.detail >= MIN_DETAIL, self._checks > 0) < 2 * BLANK_SHARE
        if is_bare_wall and math.isclose(edges.level, self._usual.level, rel_tol=0.25):
            return False
        return _share(edges.detail >= MIN_DETAIL, self._unmasked) < BLANK_SHARE

    def _learn(self, edges: _Edges, visible: np.ndarray) -> None:
        self._checks += visible
        rates = visible / self._checks.clip(1, MEMORY_CHECKS)
        self._usual.level = edges.level
        self._usual.detail += rates * (edges.detail - self._usual.detail)
        self._usual.directions += rates[:, None] * (edges.directions - self._usual.directions)


def _measure(grey: np.ndarray) -> _Edges:
    small = cv2.resize(grey, (COLUMNS * CELL_SIDE, ROWS * CELL_SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    smooth = cv2.GaussianBlur(small, (0, 0), 1.0)
    power = _cell_means((cv2.GaussianBlur(small, (0, 0), 0.6) - smooth) ** 2)
    noise = min(np.sort(power)[len(power) // 10], MAX_NOISE**2)
    brightness = _cell_means(small) + 4
    contrast = np.sqrt(power) / brightness
    detail = np.sqrt(np.maximum(power - 2 * noise, 0)) / brightness
    return _Edges(float(np.median(brightness)), contrast, detail, _directions(smooth))


def _directions(small: np.ndarray) -> np.ndarray:
    strength, angle = cv2.cartToPolar(cv2.Sobel(small, cv2.CV_32F, 1, 0), cv2.Sobel(small, cv2.CV_32F, 0, 1))
    cells = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS).repeat(CELL_SIDE, 0).repeat(CELL_SIDE, 1)
    bins = DIRECTIONS * cells + np.rint(angle * (DIRECTIONS / math.tau)).astype(int) % DIRECTIONS
    histograms = np.bincount(bins.ravel(), strength.ravel(), ROWS * COLUMNS * DIRECTIONS).reshape(-1, DIRECTIONS)
    return _unit_length(histograms - histograms.mean(1, keepdims=True))


def _cell_means(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA).ravel()


def _unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _is_alike(edges: _Edges, other: _Edges) -> np.ndarray:
    """For each cell, whether its edges run the same ways in both."""
    return (edges.directions * _unit_length(other.directions)).sum(1) >= MIN_SIMILARITY


def _share(holds: np.ndarray, among: np.ndarray) -> float:
    """The share of some cells for which something holds, or NaN if they are too few."""
    return float(holds[among].mean()) if among.sum() >= MIN_CELLS else math.nan


def _body(face: Box) -> Box:
    """The part of the picture that the person with this face may hide."""
    x, y, width, height = face
    return (x - width, y - height / 2, 3 * width, 1.0 + height)


def _cells_in(boxes: Sequence[Box]) -> np.ndarray:
    """For each cell, whether any of these boxes reaches into it."""
    cells = np.zeros((ROWS, COLUMNS), bool)
    for x, y, width, height in boxes:
        rows = slice(max(math.floor(ROWS * y), 0), math.ceil(ROWS * (y + height)))
        cells[rows, max(math.floor(COLUMNS * x), 0) : math.ceil(COLUMNS * (x + width))] = True
    return cells.ravel()
