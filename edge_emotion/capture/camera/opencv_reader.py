"""Frames through OpenCV: from a video device, a URL, or a pipe or file that stands in for one."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from edge_emotion.capture.access import refusal
from edge_emotion.capture.camera.lag import LagMeter
from edge_emotion.capture.camera.reader import START_SECONDS, Reader
from edge_emotion.errors import DeviceError
from edge_emotion.settings.redaction import camera_name

TIMEOUT_MILLISECONDS = 5000
END_SECONDS = 0.5
"""A read that fails sooner than this has met the end of the stream."""
# FFmpeg would otherwise study seconds of a stream before it gives a frame. RTSP over UDP loses packets.
FFMPEG_OPTIONS = "analyzeduration;100000|rtsp_transport;tcp"
_CODECS = {
    **dict.fromkeys((b"h264", b"avc1", b"x264"), "h264"),
    **dict.fromkeys((b"hevc", b"h265", b"hvc1", b"hev1"), "hevc"),
}
"""By their four-character codes: those that `StreamDecoder` takes."""
_REDUCED_GREY = {1: cv2.IMREAD_GRAYSCALE, 2: cv2.IMREAD_REDUCED_GRAYSCALE_2, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4}
_OPTIONS_VARIABLE = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_options_lock = threading.Lock()
_options_users: set[threading.Thread] = set()


@contextmanager
def _ffmpeg_options() -> Iterator[None]:
    """OpenCV takes these only from the environment, so they stand there just while a camera opens.

    Options that the user or the host program has set are used instead, and left alone.
    """
    with _options_lock:
        if ours := bool(_options_users) or _OPTIONS_VARIABLE not in os.environ:
            os.environ[_OPTIONS_VARIABLE] = FFMPEG_OPTIONS
            _options_users.add(threading.current_thread())
    try:
        yield
    finally:
        with _options_lock:
            _options_users.discard(threading.current_thread())
            if ours and not _options_users:
                os.environ.pop(_OPTIONS_VARIABLE, None)


def open_reader(place: int | str, name: str, on_waiting: Callable[[str], None]) -> Reader:
    """Open a camera with V4L2, or a stream with FFmpeg, and say why if it cannot be."""
    node = f"/dev/video{place}" if isinstance(place, int) else place
    if node != node.encode(errors="ignore").decode():  # It would crash OpenCV.
        raise DeviceError(f"Camera {name} has a name that is not UTF-8. Rename it, or make a link to it.")
    is_url = "://" in node
    if not is_url and (sys.platform == "linux" or isinstance(place, str)):
        _check_access(node, name)
    if not is_url and os.path.isfile(node):
        capture = _open_stream(node, name)
        # A file would be read in a flash, so it is held to its own rate.
        return OpenCvReader(capture, period=1 / min(max(capture.get(cv2.CAP_PROP_FPS), 1), 240))
    if not is_url and not Path(node).is_fifo():
        return OpenCvReader(_open_device(place, node, name))
    capture = _open_stream(node, name)
    code = int(capture.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True)[:4].lower()
    if code in _CODECS and find_spec("av") and capture.set(cv2.CAP_PROP_FORMAT, -1):
        from edge_emotion.capture.camera.stream_decoder import StreamDecoder  # PyAV takes much memory.

        return StreamDecoder(capture, _CODECS[code], on_waiting)
    # Each frame of MJPEG stands alone, so it can be taken packed, and decoded only if it is looked at.
    if code == b"mjpg":
        return OpenCvReader(capture, packed=is_url and capture.set(cv2.CAP_PROP_FORMAT, -1))
    # Other streams may have no times of their own, and FFmpeg then makes some up.
    lag = LagMeter(name) if _is_rtsp(node) else None
    return OpenCvReader(capture, has_key_frames=is_url, lag=lag)


def _is_rtsp(node: str) -> bool:
    return node.lower().startswith(("rtsp://", "rtsps://"))


def _check_access(node: str, name: str) -> None:
    if not os.path.exists(node):
        raise DeviceError(
            f"Camera {name} is missing: there is no {camera_name(node)}. Plug it in, or run `edge-emotion devices`."
        )
    if remedy := refusal(node, "video"):
        raise DeviceError(f"Camera {name} may not be read. {remedy}")
    if not os.access(node, os.R_OK):
        raise DeviceError(f"Camera {name} may not be read. Check its owner and permissions.")


def _open_device(place: int | str, node: str, name: str) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(place, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
    if not capture.isOpened():
        raise DeviceError(
            f"Camera {name} is busy or is no camera. See what uses it with `fuser {camera_name(node)}`. A ribbon camera"
            " needs --camera libcamera on a Raspberry Pi, and --camera argus on a Jetson."
        )
    return capture


def _open_stream(node: str, name: str) -> cv2.VideoCapture:
    # Where OpenCV decodes, one read lasts until the key frame, and OpenCV 4.8 cannot go on after a timeout.
    decodes = _is_rtsp(node) and not find_spec("av")
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: TIMEOUT_MILLISECONDS,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1000 * START_SECONDS) if decodes else TIMEOUT_MILLISECONDS,
        cv2.CAP_PROP_N_THREADS: 1,
    }
    with _ffmpeg_options():
        capture = cv2.VideoCapture(node, cv2.CAP_FFMPEG, [each for pair in options.items() for each in pair])
    if not capture.isOpened():
        raise DeviceError(
            f"Camera {name} cannot be opened. Check the address and any user and password in it, and that it serves"
            " video."
        )
    return capture


class OpenCvReader(Reader):
    """Reads an open capture, at most one frame in each `period`. A `packed` one gives JPEG files.

    OpenCV must decode every other kind of frame, so the only cure for `lag` is to connect again.
    """

    def __init__(
        self,
        capture: cv2.VideoCapture,
        packed: bool = False,
        period: float = 0.0,
        has_key_frames: bool = False,
        lag: LagMeter | None = None,
    ) -> None:
        self._lag = lag
        self._has_key_frames = has_key_frames
        self._capture = capture
        self._packed = packed
        self._side = 0
        """The shorter side of the last JPEG."""
        self._period = period
        self._due = time.monotonic()

    def grab(self) -> bool:
        if self._period:
            time.sleep(max(self._due - time.monotonic(), 0))
            self._due += self._period
        began = time.monotonic()
        try:
            delivered = self._capture.grab()
        except cv2.error:
            return False
        # OpenCV gives up long before a late key frame. At the end of a stream, it fails at once.
        self.may_recover = self._has_key_frames and time.monotonic() - began > END_SECONDS
        if delivered and self._lag:
            self._lag.check(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic())
        return delivered

    def retrieve(self, slot: np.ndarray | None) -> np.ndarray | None:
        try:
            delivered, picture = self._capture.retrieve(None if self._packed else slot)
            return (self._unpack(picture) if self._packed else picture) if delivered else None
        except cv2.error:
            return None

    def _unpack(self, jpeg: np.ndarray) -> np.ndarray | None:
        """Decode only the grey plane, at the smallest size that will do. Frames are as large as the one before."""
        factor = max(each for each in _REDUCED_GREY if each == 1 or self._side / each >= self.needed_side)
        picture = cv2.imdecode(jpeg, _REDUCED_GREY[factor])
        if picture is not None:
            self._side = factor * min(picture.shape)
        return picture

    def close(self) -> None:
        self._capture.release()
