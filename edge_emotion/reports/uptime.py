"""Works out from a log's lines when the daemon ran, was paused, and had no working camera."""

import math
from typing import Any

from edge_emotion.reports.hours import Hours

SLACK_SECONDS = 2.0
"""A line is logged a little after its event, so the two clocks may disagree by this much within one run."""


class Uptime:
    """Each line has the wall clock and the time since the daemon started.

    Between two lines the daemon ran for the lesser of the two differences. So neither a power cut nor a clock that is
    set forward counts as running time.
    """

    def __init__(self, hours: Hours) -> None:
        self.camera: str | None = None
        """The camera's latest state, or None if nothing has been said of it."""
        self._paused = False
        self._blind = False
        self._hours = hours
        self._time = 0.0
        self._start: float | None = None
        """From this Unix time to `_end`, the daemon ran in its present state. That is not yet in the totals."""
        self._end = -math.inf

    def advance(self, event: dict[str, Any], moment: float) -> bool:
        """Take the clocks of a line. Returns whether the daemon was started again since the line before."""
        time = event["time"]
        if (
            time >= self._time > 0 and 0 <= moment - self._end <= time - self._time + SLACK_SECONDS
        ):  # Nearly every line.
            self._time = time
            self._end = moment
            return False
        went_back = time < min(self._time - SLACK_SECONDS, moment - self._end + SLACK_SECONDS)
        restarted = went_back or (time == 0 and event.get("source") == "privacy")
        ran = time if restarted else max(time - self._time, 0.0)
        if self._start is None:
            self._start = moment
        elif restarted or not -SLACK_SECONDS <= moment - self._end <= ran + SLACK_SECONDS:
            self.flush()
            self._start = min(max(moment - ran, self._end), moment)
        if restarted:
            self.camera = None
            self._paused = False
            self._blind = False
        self._time = time
        self._end = moment
        return restarted

    def take_status(self, source: str, state: str) -> None:
        """Older logs have no `uptime` statuses, and are read by the other two."""
        self.flush()
        if source == "uptime" and state != "stopped":
            self._paused = state == "paused"
            self._blind = state == "blind"
        elif source == "camera":
            self.camera = state
            self._blind = state != "ok"
        elif source == "stream":
            self._paused = state == "paused"

    def flush(self) -> None:
        """Add the running time up to the latest line to the totals."""
        if self._start is not None:
            self._hours.add_uptime(self._start, self._end, self._paused, self._blind)
            self._start = self._end
