"""Turns the decoder's raw pictures and sound into arrays."""

from typing import Any

import cv2
import numpy as np

from edge_emotion.capture.conditioning import to_grey
from edge_emotion.capture.files.messages import Matrix, RawPicture, RawSound

_EIGHT_BIT_YUV = ("yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p", "nv12")
_FULL_RANGE = 2
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}


class PictureConverter:
    """Turns the raw pictures of one file into the picture that a player would show."""

    def __init__(self) -> None:
        self._reformatter: Any = None

    def grey(self, raw: RawPicture) -> np.ndarray:
        """The brightness plane of ordinary video is taken as it is, which is far quicker than a way through colour."""
        if raw.pixel_format not in _EIGHT_BIT_YUV or raw.display_width != raw.width:
            return to_grey(self.colour(raw))
        luma = _rows(raw.planes[0], raw.height)[:, : raw.width]
        if raw.color_range != _FULL_RANGE and not raw.pixel_format.startswith("yuvj"):
            luma = cv2.convertScaleAbs(luma, alpha=255 / 219, beta=-16 * 255 / 219)
        return _upright(luma, raw.matrix)

    def colour(self, raw: RawPicture) -> np.ndarray:
        """In BGR order."""
        if raw.pixel_format == "bgra":
            picture = _on_white(_pixels(raw, 4))
        elif raw.pixel_format == "bgr24":
            picture = _pixels(raw, 3)
        else:
            picture = self._from_yuv(raw)
        return _upright(picture, raw.matrix)

    def _from_yuv(self, raw: RawPicture) -> np.ndarray:
        from av import VideoFrame
        from av.video.reformatter import VideoReformatter

        frame = VideoFrame(raw.width, raw.height, raw.pixel_format)
        frame.color_range = raw.color_range
        frame.colorspace = raw.colorspace
        for plane, data in zip(frame.planes, raw.planes, strict=True):
            source = _rows(data, plane.height)
            length = min(source.shape[1], plane.line_size)
            _rows(plane, plane.height)[:, :length] = source[:, :length]
        self._reformatter = self._reformatter or VideoReformatter()
        return self._reformatter.reformat(frame, raw.display_width, raw.height, "bgr24", threads=1).to_ndarray()


def _rows(plane: Any, height: int) -> np.ndarray:
    return np.frombuffer(plane, np.uint8).reshape(height, -1)


def _pixels(raw: RawPicture, channels: int) -> np.ndarray:
    return _rows(raw.planes[0], raw.height)[:, : raw.width * channels].reshape(raw.height, raw.width, channels)


def _on_white(bgra: np.ndarray) -> np.ndarray:
    """What is stored under a transparent pixel is not part of the picture."""
    alpha = cv2.cvtColor(bgra[..., 3], cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(~bgra[..., :3], alpha, scale=1 / 255))


def _upright(picture: np.ndarray, matrix: Matrix) -> np.ndarray:
    a, b, c, d = matrix
    if abs(b) > abs(a):
        picture = cv2.transpose(picture)
        a, d = c, b
    if a < 0:
        picture = cv2.flip(picture, 1)
    return cv2.flip(picture, 0) if d < 0 else picture


def to_samples(raw: RawSound) -> np.ndarray:
    """As (samples, channels)."""
    sample_type = _SAMPLE_TYPES[raw.sample_format]
    if len(raw.planes) == 1:
        return np.frombuffer(raw.planes[0], sample_type, raw.length * raw.channels).reshape(raw.length, -1)
    return np.array([np.frombuffer(plane, sample_type, raw.length) for plane in raw.planes]).T
