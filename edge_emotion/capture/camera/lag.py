"""Notice that a stream's frames come ever later, because the decoder is slower than the camera."""

import math

from edge_emotion.errors import DeviceError

MAX_LAG_SECONDS = 2.0
CLOCK_DRIFT = 0.002
"""The share by which a camera's clock may run slow. It is twenty times that of a poor crystal."""


class LagMeter:
    """Compares the stream's clock with ours. The frame that came soonest counts as on time."""

    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._least_delay = math.inf

    def check(self, stream_time: float, now: float) -> None:
        """Take note of a frame. Raises `DeviceError` if it is too late."""
        delay = now * (1 - CLOCK_DRIFT) - stream_time
        self._least_delay = min(self._least_delay, delay)
        if delay - self._least_delay > MAX_LAG_SECONDS:
            raise DeviceError(
                f"Camera {self._camera} is read over {MAX_LAG_SECONDS:g} s late, so it is opened again. If that keeps"
                " happening, use its smaller stream, or lower its size or frame rate."
            )
