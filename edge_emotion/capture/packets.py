"""What a source delivers, and the limits on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from edge_emotion.errors import InputError

if TYPE_CHECKING:  # The decoder's process checks these limits too, and does without numpy.
    import numpy as np

MAX_PIXELS = 67_000_000
"""A phone's "64 megapixels" are 9248x6944, which is a little more."""
MAX_PHOTO_PIXELS = 210_000_000
"""A picture file past `MAX_PIXELS` is read at half its width and height."""
MAX_SIDE = 16_384
MIN_SAMPLE_RATE = 8_000
MAX_SAMPLE_RATE = 384_000
MAX_CHANNELS = 32
DIM_LEVEL = 40
"""A frame whose mean grey level is below this may be one that a flashing lamp left unlit."""


@dataclass(frozen=True, repr=False)
class Frame:
    """One frame of a camera or file. Most are never looked at, so the picture is made only when it is asked for."""

    colour: Callable[[], np.ndarray]
    grey: Callable[[], np.ndarray]
    time: float


@dataclass(frozen=True, repr=False)
class Sound:
    """One block of sound from a microphone or file."""

    samples: np.ndarray
    """(samples, channels)"""
    sample_rate: int
    time: float
    """The time of the first sample."""


def check_picture_size(width: int, height: int, max_pixels: int = MAX_PIXELS) -> None:
    if width * height > max_pixels or max(width, height) > MAX_SIDE:
        raise InputError(
            f"A picture of {width}x{height} pixels is past the limit of {max_pixels // 10**6} megapixels"
            f" and {MAX_SIDE} pixels a side. Scale it down."
        )


def check_sample_rate(sample_rate: float) -> None:
    if not isinstance(sample_rate, Real) or not MIN_SAMPLE_RATE <= float(sample_rate) <= MAX_SAMPLE_RATE:
        raise InputError(
            f"A sample rate of {sample_rate!r} is outside the limits of {MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz."
            " Give the true rate in hertz, or resample the sound."
        )
