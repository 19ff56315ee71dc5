"""What a source delivers, and the limits on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from edge_emotion.errors import InputError

if TYPE_CHECKING:  # The decoder's process checks these limits too, and does without numpy.
    import numpy as np

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_384
MIN_SAMPLE_RATE = 8_000
MAX_SAMPLE_RATE = 384_000
MAX_CHANNELS = 32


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


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"A picture of {width}x{height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels"
            f" and {MAX_SIDE} pixels a side. Scale it down."
        )


def check_sample_rate(sample_rate: float) -> None:
    if not isinstance(sample_rate, Real) or not MIN_SAMPLE_RATE <= float(sample_rate) <= MAX_SAMPLE_RATE:
        raise InputError(
            f"A sample rate of {sample_rate!r} is outside the limits of {MIN_SAMPLE_RATE} to {MAX_SAMPLE_RATE} Hz."
            " Give the true rate in hertz, or resample the sound."
        )
