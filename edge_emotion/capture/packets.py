"""What a source delivers, and the limits on it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge_emotion.errors import InputError

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_384
MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 8_000, 384_000
MAX_CHANNELS = 32


@dataclass(frozen=True, repr=False)
class Frame:
    """Most frames are never looked at, so one becomes a picture only when it is asked for."""

    colour: Callable[[], np.ndarray]
    grey: Callable[[], np.ndarray]
    time: float


@dataclass(frozen=True, repr=False)
class Sound:
    samples: np.ndarray
    """(samples, channels)"""
    sample_rate: int
    time: float
    """The time of the first sample."""


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"A picture of {width}x{height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels"
            f" and {MAX_SIDE} pixels a side. Scale it down."
        )


def check_sample_rate(sample_rate: float) -> None:
    if not isinstance(sample_rate, int | float | np.number) or not MIN_SAMPLE_RATE <= sample_rate <= MAX_SAMPLE_RATE:
        raise InputError(
            f"A sample rate of {sample_rate!r} is outside the limits of {MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz."
            " Give the true rate in hertz, or resample the sound."
        )
