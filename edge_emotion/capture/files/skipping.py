"""Leaves out the decoding of video frames that nobody will look at, and that no other frame is built on."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from edge_emotion.capture.packets import DIM_LEVEL

TurnOf = Callable[[float], int]
"""From a frame's time to the number of its turn. Only the first frame of each turn is looked at."""
REORDERED_FRAMES = 16
"""The furthest that H.264 may store a frame from its place."""
MIN_BRIGHT_FRAMES = 4
"""No frame is left out until this many in a row were not dim."""
_CONTAINERS = ("mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm")
"""In these, each packet is one whole frame and holds its time."""


def can_skip(stream: Any) -> bool:
    return stream.codec_context.name == "h264" and stream.container.format.name in _CONTAINERS


def _is_dim(frame: Any) -> bool:
    """Judged on a few hundred bytes of the brightness plane, in which video's black is 16."""
    plane = memoryview(frame.planes[0])
    samples = plane[:: len(plane) // 256 | 1]
    return sum(samples) < (16 + DIM_LEVEL) * len(samples)


class FrameSkipper:
    """Decodes one stream's packets. A frame that is left out comes as the one before it, at its own time."""

    def __init__(self, stream: Any, origin: float, turn_of: TurnOf) -> None:
        self._codec = stream.codec_context
        self._tick_seconds = float(stream.time_base)
        self._origin = origin
        self._turn_of = turn_of
        self._recent: deque[tuple[int, int]] = deque(maxlen=REORDERED_FRAMES)
        """The timestamp and the turn of the latest packets."""
        self._unwanted: deque[int] = deque(maxlen=REORDERED_FRAMES)
        """The timestamps of the frames that the decoder was free to leave out, until their place has come."""
        self._previous: Any = None
        self._bright_frames = 0
        """How many frames in a row were not dim. Among dim ones, any may be wanted: see `flicker.py`."""

    def decode(self, packet: Any) -> Iterator[Any]:
        self._codec.skip_frame = "DEFAULT" if self._is_wanted(packet.pts) else "NONREF"
        for frame in packet.decode():
            self._bright_frames = 0 if _is_dim(frame) else self._bright_frames + 1
            if frame.pts is not None:
                yield from self._repeats(before=frame.pts)
                self._previous = frame
            yield frame
        if not packet.size:  # The stream has ended.
            yield from self._repeats(before=max(self._unwanted, default=0) + 1)

    def _is_wanted(self, timestamp: int | None) -> bool:
        """Frames are stored out of order, so a frame is wanted unless an earlier one of its turn has come already."""
        if timestamp is None:
            return True
        turn = self._turn_of(timestamp * self._tick_seconds - self._origin)
        wanted = not any(its_turn == turn and other < timestamp for other, its_turn in self._recent)
        wanted = wanted or self._bright_frames < MIN_BRIGHT_FRAMES
        self._recent.append((timestamp, turn))
        if not wanted:
            self._unwanted.append(timestamp)
        return wanted

    def _repeats(self, before: int) -> Iterator[Any]:
        for timestamp in sorted(each for each in self._unwanted if each <= before):
            self._unwanted.remove(timestamp)
            if self._previous and self._previous.pts < timestamp < before:
                self._previous.pts = timestamp
                yield self._previous
