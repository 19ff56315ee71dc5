"""Decodes the pictures that FFmpeg cannot: TIFF in all its compressions, and animated WebP."""

import struct
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from edge_emotion.capture.files.byte_reader import ByteReader
from edge_emotion.capture.files.messages import REMEDY, End, Header, Message, RawPicture
from edge_emotion.capture.packets import check_picture_size
from edge_emotion.errors import InputError

_TIFF_WIDTH_TAG = 256
_TIFF_HEIGHT_TAG = 257
_TIFF_SHORT_TYPE = 3
_WEBP_FRAME_HEADER_BYTES = 16
_WEBP_DISPOSE_FLAG = 1
_WEBP_NO_BLEND_FLAG = 2
_WEBP_DEFAULT_SECONDS = 0.1
"""How long browsers show a frame whose duration is 0."""


def decode_tiff(file: ByteReader, name: str) -> Iterator[Message]:
    """Decode the first page."""
    try:
        check_picture_size(*_tiff_size(file))
    except (KeyError, OverflowError, OSError, struct.error):
        raise _unreadable(name) from None
    picture = _decode(file.read_at(0, file.size))
    if picture is None:
        raise _unreadable(name)
    yield Header(has_video=True, has_audio=False, is_picture=True)
    yield _raw(picture, 0.0)
    yield End()


def _tiff_size(file: ByteReader) -> tuple[int, int]:
    """Read the size ahead of the pixels, which OpenCV cannot, so that a huge picture is refused at once."""
    start = file.read_at(0, 16)
    order = "<" if start.startswith(b"II") else ">"
    is_big_tiff = b"+" in start[2:4]
    offset_format, count_format = ("Q", "Q") if is_big_tiff else ("I", "H")
    (directory,) = struct.unpack_from(order + offset_format, start, struct.calcsize(offset_format))
    entry = struct.Struct(f"{order}HH{offset_format}{struct.calcsize(offset_format)}s")
    entries = file.read_at(directory + struct.calcsize(count_format), 64 * entry.size)
    values: dict[int, int] = {}
    for tag, kind, _, value in entry.iter_unpack(entries[: len(entries) - len(entries) % entry.size]):
        values.setdefault(tag, struct.unpack_from(order + ("H" if kind == _TIFF_SHORT_TYPE else "I"), value)[0])
    return values[_TIFF_WIDTH_TAG], values[_TIFF_HEIGHT_TAG]


def decode_animated_webp(file: ByteReader, name: str) -> Iterator[Message]:
    """Draw each frame on the canvas in turn. OpenCV decodes the frames one at a time, so memory does not grow."""
    width = _uint24(file.read_at(24, 3)) + 1
    height = _uint24(file.read_at(27, 3)) + 1
    check_picture_size(width, height)
    duration = sum(_webp_seconds(file.read_at(start, _WEBP_FRAME_HEADER_BYTES)) for start, _ in _webp_frames(file))
    is_animation = len(list(islice(_webp_frames(file), 2))) > 1
    yield Header(True, False, duration, is_picture=not is_animation, is_animation=is_animation)

    canvas = np.full((height, width, 3), 255, np.uint8)
    time = 0.0
    damaged = file.size < 8 + int.from_bytes(file.read_at(4, 4), "little")
    for start, length in _webp_frames(file):
        frame = file.read_at(start, length)
        left, top, last_column, last_row = (_uint24(frame[place : place + 3]) for place in (0, 3, 6, 9))
        area = canvas[2 * top : 2 * top + last_row + 1, 2 * left : 2 * left + last_column + 1]
        picture = _decode(_as_still_webp(frame)) if area.shape[:2] == (last_row + 1, last_column + 1) else None
        if picture is None or picture.shape[:2] != area.shape[:2]:
            damaged = True
            break
        flags = frame[_WEBP_FRAME_HEADER_BYTES - 1]
        if flags & _WEBP_NO_BLEND_FLAG:
            area[:] = 255
        opacity = picture[..., 3:] / np.float32(255) if picture.shape[2] == 4 else 1
        area[:] = np.rint(opacity * picture[..., :3] + (1 - opacity) * area)
        yield _raw(canvas.copy(), time)
        if flags & _WEBP_DISPOSE_FLAG:
            area[:] = 255
        time += _webp_seconds(frame)
    if not time:
        raise _unreadable(name)
    yield End(f"It is damaged or cut off after {time:.1f} s. {REMEDY}" if damaged else None)


def _webp_frames(file: ByteReader) -> Iterator[tuple[int, int]]:
    """Yield the start and length of each whole frame."""
    position = 12
    while len(header := file.read_at(position, 8)) == 8:
        kind, length = struct.unpack("<4sI", header)
        position += 8
        if kind == b"ANMF" and _WEBP_FRAME_HEADER_BYTES < length <= file.size - position:
            yield position, length
        position += length + length % 2


def _webp_seconds(frame: bytes) -> float:
    return _uint24(frame[12:15]) / 1000 or _WEBP_DEFAULT_SECONDS


def _as_still_webp(frame: bytes) -> bytes:
    """Give a frame the header of a file of its own, which has the frame's size and allows transparency."""
    content = b"WEBPVP8X" + struct.pack("<II", 10, 0x10) + frame[6:12] + frame[_WEBP_FRAME_HEADER_BYTES:]
    return b"RIFF" + struct.pack("<I", len(content)) + content


def _uint24(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _decode(content: bytes) -> np.ndarray | None:
    """Decode to 8-bit BGR or BGRA, or to None if that fails."""
    try:
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        return None
    if picture is None:
        return None
    if picture.dtype != np.uint8:
        white = 1 if picture.dtype.kind == "f" else np.iinfo(picture.dtype).max  # type: ignore[type-var]
        picture = np.rint(np.nan_to_num(picture * np.float32(255 / white)).clip(0, 255)).astype(np.uint8)
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture


def _raw(picture: np.ndarray, time: float) -> RawPicture:
    height, width, channels = picture.shape
    return RawPicture([picture.reshape(-1)], time, "bgra" if channels == 4 else "bgr24", width, height, width)


def _unreadable(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut off: nothing in it could be decoded. {REMEDY}")
