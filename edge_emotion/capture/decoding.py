"""PyAV's frames as arrays: pictures upright and in BGR, sound as (samples, channels)."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter

from edge_emotion.capture.packets import check_picture_size


class PictureDecoder:
    """Turns frames into the picture that a player would show."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = float(pixel_aspect or 1)

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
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
