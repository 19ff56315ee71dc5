"""Works out from a log's lines when the daemon ran, was paused, and had no working camera."""

import math
from typing import Any

from edge_emotion.reports.hours import Hours
from edge_emotion.reports.stretches import SLACK_SECONDS

HEARTBEAT_SECONDS = 120.0
"""The daemon logs an `uptime` status at least this often."""
MAX_SILENCE_SECONDS = 5 * HEARTBEAT_SECONDS
"""A log that is silent for longer has lost lines, even if it does not say so."""


class Uptime:
    """Each line has the wall clock and the time since the daemon started.

    Between two lines the daemon ran for the lesser of the two differences. So neither a power cut nor a clock that is
    set forward counts as running time. Nor does a stretch in which lines were lost, as nothing is known of it.
    """

    def __init__(self, hours: Hours) -> None:
        self.hours = hours
        self._time = 0.0
        self._start: float | None = None
        """From this Unix time to `_end`, the daemon ran in its present state. That is not yet in `hours`."""
        self._end = -math.inf
        self._begin_run()

    def _begin_run(self) -> None:
        self.aggregating = False
        self._state = "ok"
        self._log_failed = False
        self._max_silence = math.inf

    def advance(self, event: dict[str, Any], moment: float) -> bool:
        """Take the clocks of a line. Returns whether the daemon was started again since the line before."""
        time = event["time"]
        ran = max(time - self._time, 0.0)
        went_back = time < min(self._time - SLACK_SECONDS, moment - self._end + SLACK_SECONDS)
        restarted = went_back or (time == 0 and event.get("source") == "privacy")
        if self._start is None or restarted or "lost" in event or ran > self._max_silence:
            self.flush()
            self._start = moment
        elif not -SLACK_SECONDS <= moment - self._end <= ran + SLACK_SECONDS:  # The clock was set.
            self.flush()
            self._start = min(max(moment - ran, self._end), moment)
        if restarted:
            self._begin_run()
        elif event.get("source") == "uptime":
            self._max_silence = MAX_SILENCE_SECONDS
        self._time = time
        self._end = moment
        return restarted

    def take_status(self, status: dict[str, Any]) -> None:
        source = status["source"]
        state = status["state"]
        if source == "uptime" and state not in (self._state, "stopped"):
            self.flush()
            self._state = state
        elif source == "log":
            self.flush()
            self._log_failed = state == "failed"
        elif source == "privacy":
            self.flush()
            self.aggregating = status["message"].startswith("Privacy mode aggregate")

    def flush(self) -> None:
        """Add the running time up to the latest line to `hours`."""
        if self._start is None:
            return
        if self._start <= self._end and not self._log_failed:
            self.hours.add_uptime(self._start, self._end, self._state, self.aggregating)
        self._start = self._end
