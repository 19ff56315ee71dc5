"""A camera by index, name, path or URL, drained on its own thread so that frames never queue up."""

import os
import re
import sys
import time

import cv2

from edge_emotion.capture.camera_finder import CameraFinder
from edge_emotion.capture.device import Device
from edge_emotion.capture.packets import check_picture_size
from edge_emotion.errors import DeviceError
from edge_emotion.scheduling.rings import FrameRing

TIMEOUT_SECONDS = 5.0


class Camera(Device):
    def __init__(self, finder: CameraFinder) -> None:
        self._finder, self.frames = finder, FrameRing()
        self._is_url = "://" in str(finder.wanted)
        # A URL may hold a password or a token, and the name goes into events.
        super().__init__(re.sub(r"(?<=://).*@|\?.*", "", str(finder.wanted)) if self._is_url else str(finder.wanted))

    def _wipe(self) -> None:
        self.frames.wipe()

    def _capture(self) -> None:
        try:
            place = self._finder.find()
            capture = self._open(place)
            try:
                self._drain(capture, os.path.isfile(str(place)))
            finally:
                capture.release()
        except cv2.error:
            raise DeviceError(
                f"OpenCV cannot read camera {self.name}. Check its format, or run `edge-emotion devices`."
            ) from None

    def _open(self, place: int | str) -> cv2.VideoCapture:
        node = f"/dev/video{place}" if isinstance(place, int) else place
        on_disk = not self._is_url and (sys.platform == "linux" or isinstance(place, str))
        if on_disk and not os.path.exists(node):
            raise DeviceError(
                f"Camera {self.name} is missing: there is no {node}. Plug it in, or run `edge-emotion devices`."
            )
        if on_disk and not os.access(node, os.R_OK):
            raise DeviceError(f"Camera {self.name} may not be read. Join the video group: sudo usermod -aG video $USER")
        if self._is_url or os.path.isfile(node):
            # FFmpeg would otherwise study seconds of the stream before it gives a frame.
            os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "analyzeduration;100000")
            wait = round(1000 * TIMEOUT_SECONDS)
            options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, wait, cv2.CAP_PROP_READ_TIMEOUT_MSEC, wait]
            capture = cv2.VideoCapture(node, cv2.CAP_FFMPEG, [*options, cv2.CAP_PROP_N_THREADS, 1])
            cause = "cannot be opened. Check the address, and that it serves video"
        else:
            capture = cv2.VideoCapture(place, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
            cause = f"is busy or is no camera. See what uses it with `fuser {node}`, or run `edge-emotion devices`"
        if not capture.isOpened():
            raise DeviceError(f"Camera {self.name} {cause}.")
        return capture

    def _drain(self, capture: cv2.VideoCapture, is_file: bool) -> None:
        # A file that stands in for a camera would be read in a flash, so it is held to its own rate.
        period = 1 / min(max(capture.get(cv2.CAP_PROP_FPS), 1), 240) if is_file else 0.0
        due = time.monotonic()
        while not self._stop.wait(max(due - time.monotonic(), 0)):
            delivered, picture = capture.read(self.frames.free_slot)
            if not delivered:
                what = "stopped giving frames" if self.started else "opened but gives no frames, and may be busy"
                raise DeviceError(
                    f"Camera {self.name} {what}. Check its connection, and close other programs that use it."
                )
            check_picture_size(picture.shape[1], picture.shape[0])
            self.heard_from, self.started = time.monotonic(), True
            self.frames.put(picture, self.heard_from)
            due += period
