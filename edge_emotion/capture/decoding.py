"""PyAV's frames as arrays: pictures upright and in BGR, sound as (samples, channels)."""

from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer, Type
from av.video.reformatter import VideoReformatter

from edge_emotion.capture.conditioning import to_grey
from edge_emotion.capture.packets import check_picture_size

PLAIN_VIDEO = ("yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p", "nv12")
FULL_RANGE = 2

# PyAV 17, the last for Python 3.10, cannot list a frame's side data if FFmpeg adds a kind that it has no name
# for, as it does for EXIF. Such kinds pass as one that we never read.
Type._missing_ = classmethod(lambda kinds, number: kinds.PANSCAN)  # type: ignore[assignment, method-assign]


class PictureDecoder:
    """Turns frames into the picture that a player would show."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = float(pixel_aspect or 1)

    def grey(self, frame: av.VideoFrame, quick: bool) -> np.ndarray:
        """`quick` takes the brightness plane of ordinary video as it is, with no way through colour."""
        if not quick or frame.format.name not in PLAIN_VIDEO or self._stretch != 1:
            return to_grey(self.colour(frame))
        plane: Any = frame.planes[0]
        luma: np.ndarray = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
        if frame.color_range != FULL_RANGE and not frame.format.name.startswith("yuvj"):
            luma = cv2.convertScaleAbs(luma, alpha=255 / 219, beta=-16 * 255 / 219)
        return _upright(luma, frame)

    def colour(self, frame: av.VideoFrame) -> np.ndarray:
        width = max(round(frame.width * self._stretch), 1)
        check_picture_size(width, frame.height)
        transparent = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
        layout = "bgra" if transparent else "bgr24"
        picture = self._reformatter.reformat(frame, width, frame.height, layout).to_ndarray()
        return _upright(_on_white(picture) if transparent else picture, frame)


def _on_white(bgra: np.ndarray) -> np.ndarray:
    """What is stored under a transparent pixel is not part of the picture."""
    alpha = cv2.cvtColor(bgra[..., 3], cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(~bgra[..., :3], alpha, scale=1 / 255))


def _upright(picture: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Apply the display matrix, in which FFmpeg reports both rotation tags and EXIF orientation."""
    # `frame.side_data` would tie the frame to its container in a cycle, and frames would pile up until a collection.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return picture
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        picture, a, d = cv2.transpose(picture), c, b
    if a < 0:
        picture = cv2.flip(picture, 1)
    return cv2.flip(picture, 0) if d < 0 else picture


def decode_sound(frame: av.AudioFrame) -> np.ndarray:
    samples = frame.to_ndarray()
    return samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
