"""When the camera worked, judged by the pictures that reached the pipeline."""

from collections import deque
from dataclasses import dataclass

MAX_GAP_SECONDS = 2.0
"""The camera counts as working between two pictures that are no further apart than this."""
KEPT_RUNS = 64


@dataclass
class _Run:
    """A stretch of pictures with no gap in it."""

    start: float
    end: float


class CameraUptime:
    """Adds up the time in which the camera worked, and remembers its latest breaks."""

    def __init__(self) -> None:
        self.watched_seconds = 0.0
        """For how long there have been pictures in all. The first after a gap counts too, as a camera may be slow."""
        self._latest_picture = 0.0
        self._runs: deque[_Run] = deque(maxlen=KEPT_RUNS)
        self._seconds = 0.0
        self._counted_until = 0.0

    def see_picture(self, time: float) -> None:
        self.watched_seconds += min(max(time - self._latest_picture, 0.0), MAX_GAP_SECONDS)
        self._latest_picture = time
        if self._working_at(time):
            self._count_until(time)
            self._runs[-1].end = max(time, self._runs[-1].end)
        else:
            self._runs.append(_Run(time, time))
            self._counted_until = max(time, self._counted_until)

    def interrupt(self, time: float) -> None:
        """The camera is stopped on purpose. No later question about the time before finds that it worked."""
        if self._working_at(time):
            self._count_until(time)
        self._runs.clear()

    def worked_through(self, start: float, end: float) -> bool:
        """Whether one run of pictures covers this stretch. The times may have been rounded to 10 ms."""
        return any(run.start <= start + 0.01 and end <= run.end for run in self._runs)

    def take_seconds(self, until: float) -> float:
        """How long the camera worked between the last call and this time."""
        if self._working_at(until):
            self._count_until(until)
        seconds = self._seconds
        self._seconds = 0.0
        return seconds

    def _working_at(self, time: float) -> bool:
        return bool(self._runs) and time - self._runs[-1].end <= MAX_GAP_SECONDS

    def _count_until(self, time: float) -> None:
        self._seconds += max(time - self._counted_until, 0.0)
        self._counted_until = max(time, self._counted_until)
