"""What the decoder yields for one file: a `Header`, then pictures and sound in order of time, then an `End`.

They hold only plain values and buffers, so that they can be sent from one process to another.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

REMEDY = "Check that it opens in a player or viewer, and copy or export it again."
"""The advice that ends a message about a damaged file."""

Matrix = tuple[int, int, int, int]
"""The part of FFmpeg's display matrix that rotates and mirrors: (a, b, c, d) takes (x, y) to (ax + cy, bx + dy)."""
UPRIGHT: Matrix = (1, 0, 0, 1)
SAMPLE_BYTES = {"u8": 1, "s16": 2, "s32": 4, "s64": 8, "flt": 4, "dbl": 8}
"""By FFmpeg's name for the type of one sample."""


class Header(NamedTuple):
    """What a file holds. `MediaFile` explains the fields."""

    has_video: bool
    has_audio: bool
    duration: float = 0.0
    is_picture: bool = False
    is_animation: bool = False


class RawPicture(NamedTuple):
    """One decoded picture, in `bgr24`, `bgra` or one of FFmpeg's YUV formats. Rows may be padded."""

    planes: Sequence[Any]
    time: float
    pixel_format: str
    width: int
    height: int
    display_width: int
    """Differs from `width` where pixels are not square."""
    matrix: Matrix = UPRIGHT
    color_range: int = 0
    colorspace: int = 0


class RawSound(NamedTuple):
    """One block of decoded sound: a plane for each channel, or one plane in which the channels alternate."""

    planes: Sequence[Any]
    time: float
    sample_format: str
    """FFmpeg's name for the type of one sample, such as `s16`."""
    channels: int
    length: int
    sample_rate: int


class End(NamedTuple):
    """The file has been read. `damage` says what was wrong, if only a part of it could be."""

    damage: str | None = None


class Refusal(NamedTuple):
    """The decoder's process raised an `InputError` with this message."""

    message: str


Message = Header | RawPicture | RawSound | End | Refusal
