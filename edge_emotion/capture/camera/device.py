"""A camera, drained on its own thread so that frames never queue up."""

import time
from collections import deque
from contextlib import closing
from typing import Protocol

import numpy as np

from edge_emotion.capture.camera import gstreamer
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.camera.opencv_reader import OpenCvReader
from edge_emotion.capture.device import Device
from edge_emotion.capture.packets import check_picture_size
from edge_emotion.capture.rings import FrameRing
from edge_emotion.errors import DeviceError
from edge_emotion.settings import is_pipeline
from edge_emotion.settings.redaction import camera_name


class Reader(Protocol):
    def grab(self) -> bool:
        """Wait for the next frame, and do as little with it as can be."""

    def retrieve(self, slot: np.ndarray | None) -> np.ndarray | None:
        """That frame as a picture, in `slot` if it fits."""

    def close(self) -> None: ...


class Camera(Device):
    """One opening of a camera. Its newest frame is in `frames`."""

    def __init__(self, finder: CameraFinder) -> None:
        self._finder = finder
        self.frames = FrameRing()
        self.wanted_from = 0.0
        """Frames before this time are not made into pictures, which is most of their cost."""
        self.passed: deque[float] = deque(maxlen=64)
        """The times of those frames."""
        self._pipeline: gstreamer.GStreamerReader | None = None
        if is_pipeline(finder.wanted):
            self.patience_seconds = gstreamer.START_SECONDS
        super().__init__(camera_name(finder.wanted))

    def stop(self) -> None:
        super().stop()
        if self._pipeline:
            self._pipeline.interrupt()

    def _wipe(self) -> None:
        self.frames.wipe()

    def _open(self) -> Reader:
        if is_pipeline(self._finder.wanted):
            self._pipeline = gstreamer.GStreamerReader(str(self._finder.wanted), self.name)
            return self._pipeline
        return OpenCvReader(self._finder.find(), self.name)

    def _capture(self) -> None:
        with closing(self._open()) as reader:
            # The first frame is passed over: it takes two to tell a camera from a snapshot.
            if not reader.grab():
                raise DeviceError(f"Camera {self.name} opened but gives no frames. Close other programs that use it.")
            while not self._stop.is_set():
                if not reader.grab():
                    raise DeviceError(
                        f"Camera {self.name} stopped giving frames. Check its connection."
                        if self.started
                        else f"Camera {self.name} gave one picture and no video. Use its stream, not its snapshot."
                    )
                now = time.monotonic()
                if now < self.wanted_from:
                    self.heard_from = now
                    self.passed.append(now)
                elif (picture := reader.retrieve(self.frames.free_slot)) is not None:
                    check_picture_size(picture.shape[1], picture.shape[0])
                    self.heard_from = now
                    self.started = True
                    self.frames.put(picture, now)
