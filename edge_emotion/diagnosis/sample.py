"""Synthetic input for checks and benchmarks, cut from the demo."""

import math
from contextlib import closing
from itertools import islice

import cv2
import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.pipeline.recording import DEMO

FRAME_RATE = 30
SAMPLE_RATE = 16_000
TALKING_FRAMES = 135
SMILING_FRAME = 192
SPOKEN = "my face is drawn"
"""A part of what `speech` says."""


def portraits(start: int, stop: int, size: tuple[int, int] = (240, 270)) -> list[np.ndarray]:
    """The drawn head, in grey."""
    with closing(MediaFile(DEMO, sound=False)) as demo:
        frames = (packet for packet in islice(demo, start, stop) if isinstance(packet, Frame))
        return [cv2.resize(frame.grey()[80:440, 160:480], size, interpolation=cv2.INTER_AREA) for frame in frames]


def speech() -> np.ndarray:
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
