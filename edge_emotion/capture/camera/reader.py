"""What each way of reading a camera offers."""

import math
from abc import ABC, abstractmethod

import numpy as np

START_SECONDS = 30.0
"""How long a pipeline or a stream may take over a picture.

GStreamer's first start lists its plug-ins, and Argus takes seconds to wake. H.264 gives nothing before a key frame,
and x264 sends one in 250 frames.
"""


class Reader(ABC):
    """An open camera, from which the camera's thread takes frames."""

    may_recover = False
    """Whether a first `grab` that failed is worth another try."""
    needed_side: float = math.inf
    """A reader that saves work by it may reduce its pictures, down to this many pixels on the shorter side."""

    @abstractmethod
    def grab(self) -> bool:
        """Wait for the next frame, and do as little with it as can be."""

    @abstractmethod
    def retrieve(self, slot: np.ndarray | None) -> np.ndarray | None:
        """That frame as a picture, in `slot` if it fits."""

    def take_dropped(self) -> int:
        """How many frames it has left out since the last call, so as to keep up."""
        return 0

    def interrupt(self) -> None:  # noqa: B027  Most drivers cannot be interrupted.
        """Make a `grab` that waits return. Any thread may call this."""

    @abstractmethod
    def close(self) -> None: ...
