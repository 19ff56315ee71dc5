"""A camera, drained on its own thread so that frames never queue up."""

import math
import time
from collections import deque
from contextlib import closing

from edge_emotion.capture.camera import gstreamer
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.camera.opencv_reader import open_reader
from edge_emotion.capture.camera.reader import START_SECONDS, Reader
from edge_emotion.capture.device import Device
from edge_emotion.capture.packets import check_picture_size
from edge_emotion.capture.rings import FrameRing
from edge_emotion.errors import DeviceError
from edge_emotion.settings import is_pipeline
from edge_emotion.settings.redaction import camera_name

PACKET_SECONDS = 1.0
"""A stream whose last packet is older than this is not known to work."""
_WAITING = {
    "key frame": "Camera {} is connected, and has no picture until its next key frame. Have it send one each second.",
    "decoder": (
        "Camera {} sends more video than this machine can decode, so frames are dropped. Use its smaller stream, or"
        " lower its size or frame rate."
    ),
}


class Camera(Device):
    """One opening of a camera. Its newest frame is in `frames`."""

    def __init__(self, finder: CameraFinder) -> None:
        self._finder = finder
        self.frames = FrameRing()
        self.wanted_from = 0.0
        """Frames before this time are not made into pictures, which is most of their cost."""
        self.passed: deque[float] = deque(maxlen=64)
        """The times of those frames."""
        self.needed_side: float = math.inf
        """A picture's shorter side need have no more pixels than this."""
        self._reader: Reader | None = None
        self._last_packet = (-math.inf, "")
        """When it came, and what the next picture then waited for; replaced as one."""
        if "://" in str(finder.wanted) or is_pipeline(finder.wanted):
            self.patience_seconds = START_SECONDS
        super().__init__(camera_name(finder.wanted))

    def stop(self) -> None:
        super().stop()
        if self._reader:
            self._reader.interrupt()

    def released(self, timeout: float = 0.0) -> bool:
        """Whoever waits at all, waits for a pipeline to close its camera: our exit would have systemd kill it."""
        if timeout and is_pipeline(self._finder.wanted):
            timeout += gstreamer.STOP_SECONDS
        return super().released(timeout)

    def waiting_for(self, now: float) -> str | None:
        arrived, cause = self._last_packet
        return _WAITING[cause].format(self.name) if now - arrived < PACKET_SECONDS else None

    def advice(self, state: str) -> str | None:
        if self._finder.needs and state in ("missing", "black", "frozen"):
            return f"It is a ribbon camera: use --camera {self._finder.needs}."
        return None

    def _note_packet(self, cause: str) -> None:
        self.patience_seconds = START_SECONDS
        self.give_up_seconds = START_SECONDS  # A connection that goes quiet still ends at its own timeout.
        self._last_packet = (time.monotonic(), cause)

    def _wipe(self) -> None:
        self.frames.wipe()

    def _open(self) -> Reader:
        if is_pipeline(self._finder.wanted):
            self._reader = gstreamer.GStreamerReader(str(self._finder.wanted), self.name)
        else:
            self._reader = open_reader(self._finder.find(), self.name, self._note_packet)
        return self._reader

    def _grab_first(self, reader: Reader) -> None:
        """Pass over the first frame: it takes two to tell a camera from a snapshot."""
        while not self._stop.is_set() and not reader.grab():
            if not reader.may_recover:
                remedy = self.advice("missing") or "Close other programs that use it."
                raise DeviceError(f"Camera {self.name} opened but gives no frames. {remedy}")

    def _capture(self) -> None:
        with closing(self._open()) as reader:
            self._grab_first(reader)
            while not self._stop.is_set():
                if not reader.grab():
                    raise DeviceError(
                        f"Camera {self.name} stopped giving frames. Check its connection."
                        if self.started
                        else f"Camera {self.name} gave one picture and no video. Use its stream, not its snapshot."
                    )
                now = time.monotonic()
                reader.needed_side = self.needed_side
                if now < self.wanted_from:
                    self.heard_from = now
                    self.passed.append(now)
                elif (picture := reader.retrieve(self.frames.free_slot)) is not None:
                    check_picture_size(picture.shape[1], picture.shape[0])
                    self.heard_from = now
                    self.started = True
                    self.frames.put(picture, now, reader.take_dropped())
