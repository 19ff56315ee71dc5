"""Draw a robot's face. It is a robot so that nobody takes it for a person."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from edge_emotion.replies.speaking.tones import TONES, Tone

SIDE = 480
FRAME_RATE = 25
GLOW = (235, 240, 130)
"""The eyes, brows and lips, as BGR."""
MOUTH = (125, 105, 235)
"""The inside of the mouth, and nothing else."""
_SCREEN = (66, 44, 30)
_SHELL = (252, 250, 247)
_SHADE = (228, 216, 206)
_TRIM = (196, 160, 84)
_BLINK_EVERY_SECONDS = 3.1
_SETTLE_SECONDS = 0.4
_SUBPIXEL_BITS = 4

Colour = tuple[int, int, int]


def frames(samples: np.ndarray, sample_rate: int, tone: str) -> Iterator[np.ndarray]:
    """BGR pictures, `FRAME_RATE` a second, for as long as the sound lasts."""
    wall = np.linspace((244, 232, 218), (222, 198, 176), SIDE).astype(np.uint8)[:, None].repeat(SIDE, axis=1)
    for index, opening in enumerate(openings(samples, sample_rate)):
        yield _drawn(wall.copy(), TONES[tone], index / FRAME_RATE, float(opening))


def openings(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """How far the mouth is open in each frame, from 0 to 1. A jaw cannot flutter, so it is smoothed a little."""
    edges = np.arange(0, len(samples), sample_rate / FRAME_RATE).astype(int)
    loudness = np.sqrt(np.add.reduceat(np.square(samples, dtype=np.float64), edges) * FRAME_RATE / sample_rate)
    smooth = np.convolve(np.pad(loudness, 1), (0.2, 0.6, 0.2), "valid")
    return np.clip(smooth / max(np.percentile(smooth, 95), 0.01) - 0.04, 0, 1) ** 0.8


class _Pen:
    """Draws in the head's own units, whose origin is the middle of the face."""

    def __init__(self, picture: np.ndarray, degrees: float, lift: float) -> None:
        self._picture = picture
        self._motion = cv2.getRotationMatrix2D((0, 130), degrees, 1)
        self._motion[:, 2] = self._motion[:, 2] + np.array([SIDE / 2, 238 - lift])

    def _placed(self, points: np.ndarray) -> list[np.ndarray]:
        return [((points @ self._motion[:, :2].T + self._motion[:, 2]) * 2**_SUBPIXEL_BITS).round().astype(np.int32)]

    def fill(self, points: np.ndarray, colour: Colour) -> None:
        cv2.fillPoly(self._picture, self._placed(points), colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def stroke(self, points: np.ndarray, colour: Colour, width: int) -> None:
        cv2.polylines(self._picture, self._placed(points), False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)


def _blob(x: float, y: float, half_width: float, half_height: float, squareness: float = 2.0) -> np.ndarray:
    """A superellipse: round at 2, and more like a box above that."""
    angles = np.linspace(0, 2 * np.pi, 120)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.sign(circle) * np.abs(circle) ** (2 / squareness) * (half_width, half_height) + (x, y)


def _drawn(picture: np.ndarray, tone: Tone, time: float, opening: float) -> np.ndarray:
    settled = math.sin(min(time / _SETTLE_SECONDS, 1) * math.pi / 2)
    body = _Pen(picture, 0, 0)
    body.fill(_blob(0, 140, 44, 40, 4), _TRIM)
    body.fill(_blob(0, 262, 150, 102, 3), _SHELL)
    body.fill(_blob(0, 208, 13, 13), _TRIM)
    head = _Pen(picture, settled * tone.tilt_degrees + math.sin(1.3 * time), 2 * math.sin(2.1 * time))
    head.stroke(np.array([(0, -130), (0, -172)]), _TRIM, 7)
    head.fill(_blob(0, -178, 15, 15), (110, 200, 255))
    for side in (-1, 1):
        head.fill(_blob(side * 168, 4, 22, 46, 3), _TRIM)
    head.fill(_blob(0, 6, 168, 138, 3.2), _SHADE)
    head.fill(_blob(0, -1, 168, 135, 3.2), _SHELL)
    head.fill(_blob(0, 2, 140, 108, 3.4), _SCREEN)
    blink = min(abs(time % _BLINK_EVERY_SECONDS - 1.8) / 0.12, 1)
    for side in (-1, 1):
        _draw_eye(head, side, tone.smile * settled, tone.concern * settled, blink)
    _draw_mouth(head, tone.smile * settled, opening)
    return picture


def _draw_eye(head: _Pen, side: int, smile: float, concern: float, open_share: float) -> None:
    x = side * 58
    joy = max(smile, 0)
    eye = _blob(x, -16, 21, 3 + 23 * open_share, 2.2)
    # A real smile lifts the cheeks, which push the lower lids up.
    eye[:, 1] = np.minimum(eye[:, 1], 12 - 17 * joy * (1 - 0.5 * ((eye[:, 0] - x) / 21) ** 2))
    head.fill(eye, GLOW)
    if open_share > 0.7:
        head.fill(_blob(x + 7, -27, 6, 6), (255, 255, 255))
    along = np.linspace(-1, 1, 16)  # From the inner end of the brow to the outer.
    height = -62 - 5 * joy - (5 - 5 * max(concern, 0)) * (1 - along**2) + 8 * concern * along
    head.stroke(np.stack([x + side * 22 * along, height], axis=1), GLOW, 6)
    if joy > 0.3:
        head.fill(_blob(side * 96, 26, 17 * joy, 10 * joy), (128, 84, 112))


def _draw_mouth(head: _Pen, smile: float, opening: float) -> None:
    along = -np.cos(np.linspace(0, np.pi, 40))
    xs = (34 + 12 * max(smile, 0) - 4 * opening) * along
    line = 52 + 15 * smile * (0.5 - along**2)
    gap = 36 * opening * np.sqrt(np.clip(1 - along**2, 0, 1))
    upper, lower = (np.stack([xs, line + share * gap], axis=1) for share in (-0.25, 0.75))
    outline = np.concatenate([upper, lower[::-1]])
    head.fill(outline, MOUTH)
    head.stroke(outline, GLOW, 5)
