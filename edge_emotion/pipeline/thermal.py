"""Slow down when the board is hot, before its firmware does so for every program on it."""

import math
from contextlib import suppress
from pathlib import Path

from edge_emotion.events import Status

ZONES = Path("/sys/class/thermal")
LOOK_SECONDS = 5.0
STEP_CELSIUS = 8
COOL_CELSIUS = 4
"""The rates halve at the limit and again one step above it, and come back when it is this much cooler."""


def celsius() -> float | None:
    """The hottest sensor, if there is any."""
    readings = []
    for zone in ZONES.glob("thermal_zone*"):
        with suppress(OSError, ValueError, TypeError):  # A Jetson's sleeping zones cannot be read.
            if "pmic" not in (zone / "type").read_text().lower():  # On some Jetsons it always says 100.
                readings.append(int((zone / "temp").read_bytes()) / 1000)
    return max(readings, default=None)


class Thermostat:
    """Reads the board's temperature now and then, and says by how much to slow the models down."""

    def __init__(self, hot_celsius: float) -> None:
        self._hot = hot_celsius
        self._looked = -math.inf
        self.slowdown = 1

    def review(self, time: float) -> Status | None:
        if time - self._looked < LOOK_SECONDS:
            return None
        self._looked = time
        before = self.slowdown
        if (now := celsius()) is None:
            return None
        self.slowdown = max(self._slowdown_at(now), min(before, self._slowdown_at(now + COOL_CELSIUS)))
        if self.slowdown == before:
            return None
        if self.slowdown == 1:
            return Status(time, "board", "ok", f"The board has cooled to {now:.0f} °C, and runs at full rates.")
        message = f"The board is at {now:.0f} °C, so the models run at {1 / self.slowdown:.0%} of their rates. Cool it."
        return Status(time, "board", "hot", message)

    def _slowdown_at(self, temperature: float) -> int:
        return 2 ** ((temperature >= self._hot) + (temperature >= self._hot + STEP_CELSIUS))
