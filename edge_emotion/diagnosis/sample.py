"""Synthetic input for checks and benchmarks, cut from the demo."""

import math
from collections.abc import Generator
from contextlib import closing
from importlib.util import find_spec
from itertools import islice

import cv2
import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.errors import EdgeEmotionError, ModelError
from edge_emotion.pipeline.recording import DEMO
from edge_emotion.settings.installation import how_to_add

FRAME_RATE = 30
SAMPLE_RATE = 16_000
TALKING_FRAMES = 135
SMILING_FRAME = 192
SPOKEN = "my face is drawn"
"""A part of what `speech` says."""


def has_pyav() -> bool:
    """The smallest install lacks it. OpenCV can then read the demo's pictures, and nothing can read its sound."""
    return find_spec("av") is not None


def portraits(start: int, stop: int, size: tuple[int, int] = (240, 270)) -> list[np.ndarray]:
    """The drawn head, in grey."""
    with closing(_frames_by_pyav(start, stop) if has_pyav() else _frames_by_opencv(start, stop)) as frames:
        return [cv2.resize(frame[80:440, 160:480], size, interpolation=cv2.INTER_AREA) for frame in frames]


def _frames_by_pyav(start: int, stop: int) -> Generator[np.ndarray, None, None]:
    with closing(MediaFile(DEMO, sound=False)) as demo:
        yield from (packet.grey() for packet in islice(demo, start, stop) if isinstance(packet, Frame))


def _frames_by_opencv(start: int, stop: int) -> Generator[np.ndarray, None, None]:
    capture = cv2.VideoCapture(str(DEMO))
    try:
        for index in range(stop):
            if not capture.grab():
                raise ModelError(f"This OpenCV cannot read the demo. {how_to_add('av')}")
            if index >= start:
                yield cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY)
    finally:
        capture.release()


def speech() -> np.ndarray:
    if not has_pyav():
        raise EdgeEmotionError(f"The demo's speech cannot be read without PyAV. {how_to_add('av')}")
    with closing(MediaFile(DEMO, picture=False)) as demo:
        samples = np.concatenate([packet.samples[:, 0] for packet in demo if isinstance(packet, Sound)])
    return samples[: TALKING_FRAMES * SAMPLE_RATE // FRAME_RATE]


def stage(canvas: np.ndarray, portrait: np.ndarray, faces: int) -> None:
    """Draw the portrait this many times, in rows of four."""
    rows = math.ceil(faces / 4)
    columns = min(faces, 4)
    scale = min(
        canvas.shape[0] / max(rows, 1.5) / portrait.shape[0], canvas.shape[1] / max(columns, 1) / portrait.shape[1]
    )
    height, width = (int(side * scale) for side in portrait.shape)
    scaled = cv2.cvtColor(cv2.resize(portrait, (width, height)), cv2.COLOR_GRAY2BGR)
    for row, column in (divmod(face, 4) for face in range(faces)):
        canvas[row * height : (row + 1) * height, column * width : (column + 1) * width] = scaled
