"""The wall clock of a live stream. Everything below the feeds knows only source time."""

import math
import time as system
from dataclasses import replace
from typing import Protocol

from edge_emotion.pipeline.governor import DEADLINE_SECONDS, Governor
from edge_emotion.pipeline.scheduler import Scheduler
from edge_emotion.pipeline.thermal import Thermostat
from edge_emotion.results import PipelineResult


class Clock(Protocol):
    """The `time` module, or a test's stand-in for it."""

    def monotonic(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class Pace:
    """Holds a pipeline to the clock: gives up what is late, and lets the governor set the rates."""

    def __init__(self, scheduler: Scheduler, clock: Clock = system, hot_celsius: float = math.inf) -> None:
        self._clock = clock
        self._scheduler = scheduler
        self._governor = Governor(scheduler.next_reading, scheduler.dropped)
        self._thermostat = Thermostat(hot_celsius)
        self._work_began = 0.0
        self._catching_up_to = -math.inf
        """The reading that a slow reader is waiting for."""
        self.restart()

    def restart(self) -> None:
        """Let the pipeline's next reading be due now."""
        self.origin = self._clock.monotonic() - self._scheduler.next_reading

    def now(self) -> float:
        return self._clock.monotonic() - self.origin

    def begin_work(self) -> float:
        """Call when media has come. Returns the time."""
        self._work_began = self.now()
        self._scheduler.drop_readings_before(self._work_began - DEADLINE_SECONDS - 0.1)
        return self._work_began

    def catch_up(self) -> None:
        """Give up every reading that is owed, so that the next is made from fresh media."""
        self._scheduler.drop_readings_before(self.now())
        self._catching_up_to = self._scheduler.next_reading

    def wait_for(self, time: float) -> float:
        """Sleep until a recording's packet is due, then begin work. Returns how late it is."""
        if (early := time - self.now()) > 0:
            self._clock.sleep(early)
        return max(self.begin_work() - time, 0.0)

    def review(self) -> list[PipelineResult]:
        """Call when the work is done. Sets the models' rates, and gives any news of overload or heat."""
        if self._scheduler.next_reading <= self._catching_up_to:
            return []  # A slow reader who is handed a status first would be late for the reading, again and again.
        now = self.now()
        statuses = [
            self._governor.review(now, now - self._work_began, self._scheduler.dropped),
            self._thermostat.review(now),
        ]
        self._scheduler.slowdown = max(self._governor.slowdown, self._thermostat.slowdown)
        return [replace(status, time=self._scheduler.time) for status in statuses if status]
