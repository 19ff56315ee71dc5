"""Which stage runs when. It knows only source time, so a file gives the same schedule on every run."""

import math
from collections.abc import Iterator, Mapping

READINGS_PER_SECOND = 10
SCHEDULED_STEPS = ("detect", "follow", "expression", "voice")
"""The steps that are rate-limited, each by its `_hz` setting."""
FRAME_LEAD_SECONDS = 0.075
"""A frame may still count for a reading that was due this little before it."""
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
        self.dropped = 0
        """How many frames and readings were given up to stay on time."""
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
    def next_reading(self) -> float:
        return self._tick / READINGS_PER_SECOND

    def ticks(self, time: float) -> Iterator[float]:
        """The time of each reading that is owed, up to `time`."""
        last = math.floor((time + EARLY_SECONDS) * READINGS_PER_SECOND)
        if last - self._tick > LONGEST_GAP_SECONDS * READINGS_PER_SECOND:
            self._tick = last
        while self._tick <= last:
            self.time = self.next_reading
            self._tick += 1
            yield self.time

    def drop_readings_before(self, time: float) -> None:
        """Give up the readings that were due before this time, and count them as dropped."""
        self.dropped += self.skip_to(time)

    def pass_without_readings(self, time: float) -> None:
        """Let time pass as it does during a pause, when no reading is owed."""
        self.skip_to(time)
        self.time = max(self.time, (self._tick - 1) / READINGS_PER_SECOND)

    def take_over(self, old: "Scheduler") -> None:
        """Go on with another's time and its count of drops."""
        self._tick = old._tick
        self.time = old.time
        self.dropped = old.dropped

    def skip_to(self, time: float) -> int:
        """Give up the readings owed before `time`, and say how many that were."""
        skipped = max(math.ceil(time * READINGS_PER_SECOND - 1e-6) - self._tick, 0)
        self._tick += skipped
        return skipped
