"""Frames through OpenCV: from a video device, a URL, or a pipe or file that stands in for one."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from edge_emotion.errors import DeviceError
from edge_emotion.settings.redaction import camera_name

TIMEOUT_MILLISECONDS = 5000
# FFmpeg would otherwise study seconds of a stream before it gives a frame. RTSP over UDP loses packets.
FFMPEG_OPTIONS = "analyzeduration;100000|rtsp_transport;tcp"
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


class OpenCvReader:
    """Opens a camera with V4L2, or a stream with FFmpeg, and says why if it cannot."""

    def __init__(self, place: int | str, name: str) -> None:
        node = f"/dev/video{place}" if isinstance(place, int) else place
        is_url = "://" in node
        if node != node.encode(errors="ignore").decode():  # It would crash OpenCV.
            raise DeviceError(f"Camera {name} has a name that is not UTF-8. Rename it, or make a link to it.")
        on_disk = not is_url and (sys.platform == "linux" or isinstance(place, str))
        if on_disk and not os.path.exists(node):
            raise DeviceError(
                f"Camera {name} is missing: there is no {camera_name(node)}. Plug it in, or run `edge-emotion devices`."
            )
        if on_disk and not os.access(node, os.R_OK):
            raise DeviceError(
                f"Camera {name} may not be read. Join the video group with `sudo usermod -aG video $USER`."
            )
        if is_url or os.path.isfile(node) or Path(node).is_fifo():
            waits = [
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                TIMEOUT_MILLISECONDS,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                TIMEOUT_MILLISECONDS,
            ]
            with _ffmpeg_options():
                self._capture = cv2.VideoCapture(node, cv2.CAP_FFMPEG, [*waits, cv2.CAP_PROP_N_THREADS, 1])
            cause = "cannot be opened. Check the address and any user and password in it, and that it serves video"
        else:
            self._capture = cv2.VideoCapture(place, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
            cause = (
                f"is busy or is no camera. See what uses it with `fuser {camera_name(node)}`. A ribbon camera needs"
                " --camera libcamera on a Raspberry Pi, and --camera argus on a Jetson"
            )
        if not self._capture.isOpened():
            raise DeviceError(f"Camera {name} {cause}.")
        # Each frame of MJPEG stands alone, so it can be taken packed, and decoded only if it is looked at.
        is_mjpeg = (
            is_url and int(self._capture.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True)[:4] == b"MJPG"
        )
        self._packed = is_mjpeg and self._capture.set(cv2.CAP_PROP_FORMAT, -1)
        # A file would be read in a flash, so it is held to its own rate.
        self._period = 1 / min(max(self._capture.get(cv2.CAP_PROP_FPS), 1), 240) if os.path.isfile(node) else 0.0
        self._due = time.monotonic()

    def grab(self) -> bool:
        if self._period:
            time.sleep(max(self._due - time.monotonic(), 0))
            self._due += self._period
        try:
            return self._capture.grab()
        except cv2.error:
            return False

    def retrieve(self, slot: np.ndarray | None) -> np.ndarray | None:
        try:
            delivered, picture = self._capture.retrieve(None if self._packed else slot)
            return (cv2.imdecode(picture, cv2.IMREAD_GRAYSCALE) if self._packed else picture) if delivered else None
        except cv2.error:
            return None

    def close(self) -> None:
        self._capture.release()
