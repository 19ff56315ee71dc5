"""A camera by index, path or URL, drained on its own thread so that frames never queue up."""

import os
import re
import sys
import threading
import time
from pathlib import Path

import cv2

from edge_emotion.capture.packets import check_picture_size
from edge_emotion.errors import DeviceError, InputError
from edge_emotion.scheduling.rings import FrameRing

FIRST_FRAME_SECONDS = 5.0
SILENT_SECONDS = 2.0
VIDEO_CLASS = Path("/sys/class/video4linux")


def list_cameras() -> list[dict[str, str | int]]:
    """The kernel's capture devices, found without opening any."""
    cameras: list[dict[str, str | int]] = []
    for node in sorted(VIDEO_CLASS.glob("video*"), key=lambda node: int(node.name[5:])):
        try:
            # A USB camera also has a node for metadata, which gives no pictures.
            if (node / "index").read_text().strip() == "0":
                name = (node / "name").read_text(errors="replace").strip()
                cameras.append({"index": int(node.name[5:]), "name": name, "path": f"/dev/{node.name}"})
        except OSError:
            continue  # Unplugged as we looked.
    return cameras


class Camera:
    """Opens in the background. `failure` says why, if it did not open or has stopped. Times are `time.monotonic()`."""

    def __init__(self, device: int | str) -> None:
        self._device = device
        self._is_url = isinstance(device, str) and "://" in device
        # A URL may hold a password or a token, and the name goes into events.
        self.name = re.sub(r"(?<=://).*@|\?.*", "", str(device)) if self._is_url else str(device)
        self.frames = FrameRing()
        self.started = False
        self._failure: str | None = None
        self._heard_from = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    @property
    def failure(self) -> str | None:
        if self._failure is None and not self.started and time.monotonic() - self._heard_from > FIRST_FRAME_SECONDS:
            ribbon = "" if self._is_url else " A Raspberry Pi or Jetson ribbon camera must be served as MJPEG or RTSP."
            return f"Camera {self.name} gave no frame in {FIRST_FRAME_SECONDS:.0f} s. Check that it is on.{ribbon}"
        return self._failure

    @property
    def stalled(self) -> bool:
        return self.started and time.monotonic() - self._heard_from > SILENT_SECONDS

    def close(self) -> None:
        self._stop.set()
        self._thread.join(1.0)  # A read that hangs must not hang the exit.

    def _run(self) -> None:
        try:
            capture = self._open()
            try:
                self._drain(capture)
            finally:
                capture.release()
        except (DeviceError, InputError) as error:
            self._failure = str(error)
        except cv2.error:
            self._failure = f"OpenCV cannot read camera {self.name}. Check its format, or run `edge-emotion devices`."

    def _open(self) -> cv2.VideoCapture:
        node = f"/dev/video{self._device}" if isinstance(self._device, int) else self._device
        on_disk = not self._is_url and (sys.platform == "linux" or isinstance(self._device, str))
        if on_disk and not os.path.exists(node):
            raise DeviceError(
                f"Camera {self.name} is missing: there is no {node}. Plug it in, or run `edge-emotion devices`."
            )
        if on_disk and not os.access(node, os.R_OK):
            raise DeviceError(f"Camera {self.name} may not be read. Join the video group: sudo usermod -aG video $USER")
        if self._is_url or os.path.isfile(node):
            # FFmpeg would otherwise study seconds of the stream before it gives a frame.
            os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "analyzeduration;100000")
            wait = round(1000 * FIRST_FRAME_SECONDS)
            options = [
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                wait,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                6 * wait,
                cv2.CAP_PROP_N_THREADS,
                1,
            ]
            capture = cv2.VideoCapture(node, cv2.CAP_FFMPEG, options)
            cause = "cannot be opened. Check the address, and that it serves video"
        else:
            capture = cv2.VideoCapture(self._device, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
            cause = f"is busy or is no camera. See what uses it with `fuser {node}`, or run `edge-emotion devices`"
        if not capture.isOpened():
            raise DeviceError(f"Camera {self.name} {cause}.")
        return capture

    def _drain(self, capture: cv2.VideoCapture) -> None:
        # A file that stands in for a camera would be read in a flash, so it is held to its own rate.
        is_file = isinstance(self._device, str) and os.path.isfile(self._device)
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
            self._heard_from, self.started = time.monotonic(), True
            self.frames.put(picture, self._heard_from)
            due += period
