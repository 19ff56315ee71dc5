"""A shaded drawing of a face. It is nobody's likeness."""

from dataclasses import dataclass

import cv2
import numpy as np

SIDE = 400
SKIN, SHADOW, HAIR = (140, 170, 218), (70, 95, 145), (30, 38, 55)
LIGHT, LIP, DARK, WHITE = (185, 208, 242), (100, 105, 178), (25, 22, 38), (222, 228, 232)
Colour = tuple[int, int, int]
Point = tuple[float, float]


@dataclass(frozen=True)
class Pose:
    """Each from 0 to 1."""

    smile: float = 0.0
    wonder: float = 0.0
    talk: float = 0.0
    blink: float = 0.0


class _Canvas:
    """Soft-edged shapes, with x measured from the middle of the face."""

    def __init__(self) -> None:
        self.colour, self.cover = np.zeros((SIDE, SIDE, 3), np.float32), np.zeros((SIDE, SIDE, 1), np.float32)

    @staticmethod
    def mask(points: np.ndarray, blur: float = 0.8, line: int = 0) -> np.ndarray:
        mask = np.zeros((SIDE, SIDE), np.uint8)
        fixed = [((points + np.array([SIDE / 2, 0])) * 16).astype(np.int32)]
        if line:
            cv2.polylines(mask, fixed, False, 255, line, cv2.LINE_AA, 4)
        else:
            cv2.fillPoly(mask, fixed, 255, cv2.LINE_AA, 4)
        return cv2.GaussianBlur(mask, (0, 0), blur)[..., None] / np.float32(255)

    def paint(self, mask: np.ndarray, colour: Colour, strength: float = 1.0, solid: bool = False) -> None:
        x, y, width, height = cv2.boundingRect((mask > 0).astype(np.uint8))
        part = np.s_[y : y + height, x : x + width]
        self.colour[part] += (
            strength
            * mask[part]
            * (np.array(colour, np.float32) * (1 if solid else self.cover[part]) - self.colour[part])
        )
        if solid:
            self.cover += mask * (1 - self.cover)

    def shade(self, points: np.ndarray, colour: Colour, blur: float, strength: float = 1.0, line: int = 0) -> None:
        self.paint(self.mask(points, blur, line), colour, strength)


def _oval(x: float, y: float, width: float, height: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 48)
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


def _arc(start: Point, middle: Point, end: Point) -> np.ndarray:
    """A parabola through three points."""
    t = np.linspace(-1, 1, 24)[:, None]
    return t * (t - 1) / 2 * np.array(start) + (1 - t**2) * np.array(middle) + t * (t + 1) / 2 * np.array(end)


def _between(start: Point, upper: Point, lower: Point, end: Point) -> np.ndarray:
    return np.concatenate([_arc(start, upper, end), _arc(end, lower, start)])


def _head(canvas: _Canvas, jaw: float) -> None:
    canvas.paint(canvas.mask(_oval(0, 140, 100, 112), 2), HAIR, solid=True)
    canvas.paint(canvas.mask(_oval(0, 310, 50, 85)), (105, 132, 182), solid=True)
    for side in (-1, 1):
        canvas.paint(canvas.mask(_oval(side * 88, 188, 12, 27)), (112, 140, 195), solid=True)
    outline = _oval(0, 182, 87, 116)
    low = np.maximum(outline[:, 1] - 182, 0) / 116
    outline += np.column_stack([-0.08 * low * outline[:, 0], jaw * low])
    canvas.shade(outline + np.array([0, 12]), SHADOW, 6, 0.5)
    face = canvas.mask(outline, 1)
    canvas.paint(face, SKIN, solid=True)
    canvas.paint(face * canvas.mask(outline, 11, line=20), SHADOW, 0.7)
    canvas.shade(_oval(0, 120, 45, 20), LIGHT, 12, 0.7)
    canvas.shade(_oval(0, 278 + jaw, 17, 8), LIGHT, 6, 0.5)
    canvas.shade(_between((-90, 135), (0, 45), (14, 88), (90, 135)), HAIR, 2.5)


def _eye(canvas: _Canvas, side: int, pose: Pose) -> None:
    x, lift = side * 37, 13 * pose.wonder
    wide = (1 - pose.blink) * (1 + 0.75 * pose.wonder - 0.25 * pose.smile)
    inner, outer = (x - side * 17, 172), (x + side * 18, 171)
    upper, lower = (x, 172 - 9 * wide), (x, 177 + 3 * pose.wonder - 3 * pose.smile)
    canvas.shade(_oval(x - side * 3, 167, 26, 15), SHADOW, 7, 0.6)
    eye = canvas.mask(_between(inner, upper, lower, outer))
    canvas.paint(eye, WHITE)
    canvas.paint(eye * canvas.mask(_oval(x, 170, 8, 8)), (40, 60, 85))
    canvas.paint(eye * canvas.mask(_oval(x, 170, 4, 4)), DARK)
    canvas.paint(eye * canvas.mask(_oval(x + 3, 168, 1, 1)), WHITE)
    canvas.shade(_arc(inner, upper, outer), DARK, 1, 0.9, line=2)
    canvas.shade(_arc(inner, lower, outer) + np.array([0, 7]), SHADOW, 2.2, 0.25 + 0.3 * pose.smile, line=2)
    brow = _arc((x - side * 21, 152 - lift), (x + side * 3, 145 - 1.3 * lift), (x + side * 27, 153 - 0.7 * lift))
    canvas.shade(brow, HAIR, 2, 0.9, line=5)


def _nose_and_cheeks(canvas: _Canvas, pose: Pose) -> None:
    canvas.shade(_arc((0, 170), (0, 190), (0, 207)), LIGHT, 3.5, 0.8, line=8)
    canvas.shade(_oval(0, 221, 18, 5), SHADOW, 3, 0.75)
    for side in (-1, 1):
        canvas.shade(_oval(side * 46, 206 - 6 * pose.smile, 17, 12), LIGHT, 8, 0.45 + 0.4 * pose.smile)
        canvas.shade(_arc((side * 12, 178), (side * 14, 198), (side * 19, 212)), SHADOW, 4, 0.45, line=5)
        canvas.shade(_arc((side * 17, 207), (side * 21, 214), (side * 16, 221)), SHADOW, 1.3, 0.7, line=2)
        canvas.shade(_oval(side * 9, 219, 4.5, 2.3), DARK, 1.2, 0.75)
        fold = _arc((side * 23, 212), (side * (36 + 9 * pose.smile), 227), (side * (41 + 12 * pose.smile), 250))
        canvas.shade(fold, SHADOW, 2.6, 0.12 + 0.75 * pose.smile, line=4)


def _mouth(canvas: _Canvas, pose: Pose, gap: float) -> None:
    half, corner = 30 + 14 * pose.smile - 7 * pose.wonder, 248 - 11 * pose.smile + 0.3 * gap * (1 - pose.smile)
    left, right, top = (-half, corner), (half, corner), 247 - 0.2 * gap
    canvas.shade(_oval(0, top + gap + 16, 18, 3), SHADOW, 3.5, 0.55)
    canvas.shade(_between(left, (0, top - 7), (0, top + gap + 10), right), LIP, 1.3, 0.9)
    opening = canvas.mask(_between(left, (0, top), (0, top + gap), right))
    canvas.paint(opening, DARK)
    canvas.paint(opening * canvas.mask(_oval(0, top - 3, 0.85 * half, 4 + 10 * pose.smile), 1), WHITE, min(gap / 6, 1))
    canvas.shade(_arc(left, (0, top), right), DARK, 1, 0.6, line=1)


def draw_face(pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The head's colour, already multiplied by its cover, and that cover."""
    canvas, gap = _Canvas(), 11 * pose.smile + 17 * pose.wonder + 13 * pose.talk
    _head(canvas, 0.5 * gap)
    for side in (-1, 1):
        _eye(canvas, side, pose)
    _nose_and_cheeks(canvas, pose)
    _mouth(canvas, pose, gap)
    canvas.paint(canvas.mask(_oval(0, 430, 190, 95)), (120, 85, 50), solid=True)
    return canvas.colour, canvas.cover
