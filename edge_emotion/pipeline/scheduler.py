"""Which stage runs when. It knows only source time, so a file gives the same schedule on every run."""

import math
from collections.abc import Iterator, Mapping

READINGS_PER_SECOND = 10
LONGEST_GAP_SECONDS = 30
"""When time jumps further than this, the readings in between are left out."""
EARLY_SECONDS = 0.004
"""A frame this little before a stage's turn takes it: containers round their timestamps."""


def turn_number(time: float, rate_hz: float) -> int:
    """Which turn of a stage with this rate a time falls in. The first frame of each turn takes it."""
    return math.floor((time + EARLY_SECONDS) * rate_hz + 1e-6)


class Scheduler:
    """Gives each model its turns at its own rate, and says when a reading is due."""

    def __init__(self, rates_hz: Mapping[str, float]) -> None:
        self._rates_hz = rates_hz
        self._next = dict.fromkeys(rates_hz, -math.inf)
        self._tick = 0
        self.time = 0.0
        """The time of the latest reading."""
        self.slowdown = 1.0
        """Every stage's rate is divided by this. Readings keep theirs."""

    def due(self, stage: str, time: float) -> bool:
        """Whether it is this stage's turn; a yes uses the turn up. Turns that were missed are not made up."""
        if time < self.next_turn(stage):
            return False
        rate_hz = self._rates_hz[stage] / self.slowdown
        self._next[stage] = (turn_number(time, rate_hz) + 1) / rate_hz
        return True

    def next_turn(self, stage: str) -> float:
        return self._next[stage] - EARLY_SECONDS

    @property
    def next_tick(self) -> float:
        return self._tick / READINGS_PER_SECOND

    def ticks(self, time: float) -> Iterator[float]:
        """The time of each reading that is owed, up to `time`."""
        last = math.floor((time + EARLY_SECONDS) * READINGS_PER_SECOND)
        if last - self._tick > LONGEST_GAP_SECONDS * READINGS_PER_SECOND:
            self._tick = last
        while self._tick <= last:
            self._tick += 1
            yield (self._tick - 1) / READINGS_PER_SECOND

    def skip_to(self, time: float) -> int:
        """Give up the readings owed before `time`, and say how many that were."""
        skipped = max(math.ceil(time * READINGS_PER_SECOND - 1e-6) - self._tick, 0)
        self._tick += skipped
        return skipped
