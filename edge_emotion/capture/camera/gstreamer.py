"""Frames from a GStreamer pipeline, which is also the way to ribbon cameras.

pip's OpenCV has no GStreamer, so `gst-launch-1.0` runs as a child, under our lock-down, and writes YUV4MPEG
into a pipe. A driver that hangs there can be killed.
"""

import os
import re
import shlex
import signal
import subprocess
import threading
from contextlib import suppress

import numpy as np

from edge_emotion.capture.camera import libcamera
from edge_emotion.capture.camera.reader import Reader
from edge_emotion.capture.packets import check_picture_size
from edge_emotion.errors import DeviceError
from edge_emotion.settings.environment import cache_folder

STOP_SECONDS = 2.0
"""How long the child gets to close its camera. Argus takes a killed client badly."""
_ARGUS = (
    "nvarguscamerasrc sensor-id={} ! video/x-raw(memory:NVMM),width=1280,height=720,framerate=30/1"
    " ! nvvidconv ! video/x-raw,width=640,height=360,format=I420"
)
_INSTALL = "Run `sudo apt install gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good`."
_REMEDIES = {
    'element "libcamerasrc"': "Run `sudo apt install gstreamer1.0-libcamera`.",
    'element "nvarguscamerasrc"': "It comes with JetPack, on a Jetson.",
    "no element": "Check its spelling, and install its plug-in; most are in gstreamer1.0-plugins-base and -good.",
    "to videoconvert": "End the pipeline at raw video, with no encoder or sink.",
    "No cameras available": "Check the ribbon cable, and choose the camera with /opt/nvidia/jetson-io/jetson-io.py.",
    "CaptureSession": "Close other programs that use it, or run `sudo systemctl restart nvargus-daemon`.",
    "CameraProvider": "Argus cannot be reached. Run `sudo systemctl restart nvargus-daemon`.",
    "Invalid camera device": "Choose another with --camera argus:0 or argus:1.",
    "supported camera": "Check the ribbon cable, and see whether `rpicam-hello --list-cameras` finds it.",
}
_ARGUS_ERROR = "Error generated."
"""Argus prints this, with a place in its source and the cause, and then ends the stream as if all were well."""


def source_pipeline(camera: str) -> str:
    """The pipeline up to its sink. One that was written for OpenCV ends in an appsink, which we replace."""
    kind, _, which = camera.partition(":")
    if kind == "argus":
        return _ARGUS.format(shlex.quote(which or "0"))
    if kind == "libcamera":
        return libcamera.source(which)
    return re.sub(r"^\s*gst-launch-1\.0(\s+-\S+)*|!\s*appsink[^!]*$", "", camera).strip()


class GStreamerReader(Reader):
    """Starts the child, and reads its frames and its first error."""

    def __init__(self, camera: str, name: str) -> None:
        self._name = name
        try:
            # gst-launch joins its arguments again, and has a quoting of its own.
            source = shlex.split(source_pipeline(camera))
        except ValueError:
            raise DeviceError(f"The pipeline of camera {name} has a quote that is not closed. Close it.") from None
        ours, theirs = os.pipe()  # Not its standard output, on which Argus chatters.
        sink = f"! videoconvert ! video/x-raw,format=I420 ! y4menc ! fdsink fd={theirs}".split()
        self._frames = open(ours, "rb")  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                ["gst-launch-1.0", "--quiet", "--no-fault", "--", *source, *sink],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs],
                start_new_session=True,  # Or a terminal's Ctrl-C would reach it too, and ours would be the second.
                env={"GST_REGISTRY": str(cache_folder() / "gstreamer.bin"), **os.environ, "LC_ALL": "C"},
            )
        except OSError:
            self._frames.close()
            raise DeviceError(f"Camera {name} needs GStreamer. {_INSTALL}") from None
        finally:
            os.close(theirs)
        self._error: str | None = None
        self._signalled = threading.Lock()
        self._killer = threading.Timer(STOP_SECONDS, self._process.kill)
        self._killer.daemon = True
        self._listener = threading.Thread(target=self._listen, name="Camera", daemon=True)
        self._listener.start()
        self._frame = np.zeros(0, np.uint8)
        self._size = (0, 0)

    def _listen(self) -> None:
        """Keep its first complaint. Later lines, and quoted values, may repeat a password."""
        for line in self._process.stdout or ():
            text = line.decode(errors="replace").strip()
            if not self._error and text.startswith(("ERROR", "WARNING: erroneous", _ARGUS_ERROR)):
                text = re.sub(r"/\S*/(?=\w+\.cpp)", "", text)
                self._error = re.sub(r'\S+://\S+|(?<=to )".*"', "...", text)[:200].rstrip(".")

    def grab(self) -> bool:
        line = self._frames.readline(1024)
        if size := re.match(rb"YUV4MPEG2.* W(\d+) H(\d+)", line):
            self._size = width, height = int(size[1]), int(size[2])
            check_picture_size(width, height)
            if width % 8 or height % 2:  # Rows would be padded, differently by version.
                raise DeviceError(
                    f"Camera {self._name} gives {width}x{height}. End its pipeline with videoscale and a size whose"
                    " width is a multiple of 8 and whose height is even."
                )
            self._frame = np.zeros(width * height * 3 // 2, np.uint8)
            line = self._frames.readline(1024)
        if line.startswith(b"FRAME") and self._frames.readinto(self._frame.data) == len(self._frame):
            return True
        self._listener.join(1.0)
        if error := self._error:
            remedy = next((text for sign, text in _REMEDIES.items() if sign in error), "Try it with gst-launch-1.0.")
            raise DeviceError(f"GStreamer cannot run camera {self._name}: {error}. {remedy}")
        return False

    def retrieve(self, slot: np.ndarray | None) -> np.ndarray:
        """The brightness plane, which is all that the models see."""
        width, height = self._size
        slot = slot if slot is not None and slot.shape == (height, width) else np.empty((height, width), np.uint8)
        slot[:] = self._frame[: width * height].reshape(height, width)
        return slot

    def interrupt(self) -> None:
        """gst-launch closes its camera at the first SIGINT, and dies at once of a second. So only one is sent."""
        if self._signalled.acquire(blocking=False):
            with suppress(OSError):
                self._process.send_signal(signal.SIGINT)
            self._killer.start()

    def close(self) -> None:
        self.interrupt()
        # With nobody reading, it would be stuck in a write, or die of SIGPIPE, before it has closed the camera.
        unwanted = np.zeros(1 << 16, np.uint8)
        while self._frames.readinto(unwanted.data):
            pass
        self._frames.close()
        self._process.wait()
        self._killer.cancel()
        self._listener.join(1.0)
        self._frame.fill(0)
        unwanted.fill(0)
        if self._process.stdout and not self._listener.is_alive():
            self._process.stdout.close()
