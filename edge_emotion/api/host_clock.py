"""Turns a host program's times into times on the stream's timeline, and refuses those that cannot be right."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from edge_emotion.errors import InputError
from edge_emotion.pipeline.scheduler import LONGEST_GAP_SECONDS

MAX_LAG_SECONDS = {"frame": 30.0, "sound": 30.0, "playback": 30.0, "text": 3600.0}
"""How far each kind of push may be behind the others. A host's transcription can take long."""
MAX_LEAD_SECONDS = 3600.0
"""How far the first push of a kind may be ahead of the others, beyond the time that has really passed."""
MAX_TIME = 1e11
"""Unix time in milliseconds is larger than this, and in seconds it is smaller."""
MILLISECONDS_FRAMES = 3
"""Times are not in seconds if the first gaps, this many, are too long for readings and passed far more quickly."""


class HostClock:
    """Holds frames, sound and text to one clock that only goes forwards. The first push is at time zero."""

    def __init__(self) -> None:
        self._origin: float | None = None
        self._latest: dict[str, float] = {}
        self._last_push = monotonic()
        self._leaps: int | None = 0
        """How many frames have leapt ahead. None once one has not."""

    def latest(self, kind: str | None = None) -> float:
        """The time of the latest push of this kind, or of any."""
        if kind:
            return self._latest.get(kind, -math.inf)
        return max(self._latest.values(), default=-math.inf)

    @contextmanager
    def pushing(self, kind: str, time: float) -> Iterator[float]:
        """Gives the push's time on the timeline. The clock moves on only if the push succeeds."""
        _check_time(kind, time)
        origin = float(time) if self._origin is None else self._origin
        elapsed = float(time) - origin
        self._check_same_clock(kind, elapsed, origin)
        if elapsed < self.latest(kind):
            raise InputError(
                f"Time ran backwards: a {kind} at {time} s follows one at {self.latest(kind) + origin:.3f} s."
                " Use a clock that only goes forwards, such as time.monotonic(), or make a new Recognizer."
            )
        leaps = self._count_leaps(elapsed) if kind == "frame" else self._leaps
        yield elapsed
        self._leaps = leaps
        self._origin = origin
        self._latest[kind] = elapsed
        self._last_push = monotonic()

    def of_playback(self, time: float) -> float:
        """Its time on the timeline. It may be pushed ahead, and taken back, so it does not move the clock."""
        _check_time("playback", time)
        self._origin = float(time) if self._origin is None else self._origin
        self._check_same_clock("playback", time - self._origin, self._origin)
        return time - self._origin

    def _count_leaps(self, elapsed: float) -> int | None:
        gap = elapsed - self.latest("frame")
        if self._leaps is None or gap in (0, math.inf):
            return self._leaps
        if gap < max(LONGEST_GAP_SECONDS, 10 * (monotonic() - self._last_push)):
            return None
        if self._leaps + 1 >= MILLISECONDS_FRAMES:
            raise InputError(
                f"These frames are {gap:g} s apart, so their times seem to be in milliseconds or a smaller unit."
                " Give seconds, as time.monotonic() does. To read separate pictures, use analyze()."
            )
        return self._leaps + 1

    def _check_same_clock(self, kind: str, elapsed: float, origin: float) -> None:
        """A later push may leap ahead, as all of them do after the host has slept."""
        other = max(self._latest, key=self.latest, default=kind)
        if other == kind:
            return
        lead = elapsed - self._latest[other]
        too_early = kind not in self._latest and lead > MAX_LEAD_SECONDS + monotonic() - self._last_push
        if too_early or -lead > MAX_LAG_SECONDS[kind]:
            raise InputError(
                f"A {kind} at {elapsed + origin:.3f} s and a {other} at {self._latest[other] + origin:.3f} s seem to"
                " be on different clocks, such as monotonic and Unix time. Take every time from one clock, such as"
                " time.monotonic(), and push frames and sound side by side."
            )


def _check_time(kind: str, time: float) -> None:
    if not isinstance(time, numbers.Real) or not abs(time) < MAX_TIME:
        raise InputError(
            f"The time of a {kind} must be a finite number of seconds, not {time!r}. Use time.monotonic()."
        )
