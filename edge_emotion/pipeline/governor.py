"""Keeps a live stream on time: under overload it lowers the stages' rates, and reports what was dropped."""

from edge_emotion.events import Status

DEADLINE_SECONDS = 0.25
"""A live frame or reading that is older than this when its turn comes is dropped."""
REVIEW_SECONDS = 1.0
BUSY = 0.8
CALM = 0.4
"""Slow down above the first share of time spent working, and speed up below the second. The gap prevents swings."""
STEP = 1.5
MAX_SLOWDOWN = 8.0
STRAY_DROPS = 3
"""Any camera loses a frame now and then. So few in one review are counted, but are no overload."""


class Governor:
    """Measures the share of the time spent working, and says by how much to slow the models down."""

    def __init__(self, time: float = 0.0, dropped: int = 0) -> None:
        self.slowdown = 1.0
        self._overloaded = False
        self._since = time
        self._worked = 0.0
        self._dropped = dropped

    def review(self, time: float, worked: float, dropped: int) -> Status | None:
        """Take note of `worked` more seconds of work and the total of drops; give a status if there is news."""
        self._worked += worked
        if time - self._since < REVIEW_SECONDS:
            return None
        load = self._worked / (time - self._since)
        drops = dropped - self._dropped
        before = self.slowdown
        self._since = time
        self._worked = 0.0
        self._dropped = dropped
        if load > BUSY or (load > CALM and drops > STRAY_DROPS):
            self.slowdown = min(self.slowdown * STEP, MAX_SLOWDOWN)
        elif load < CALM:
            self.slowdown = max(self.slowdown / STEP, 1.0)

        if drops > STRAY_DROPS or self.slowdown > before:
            self._overloaded = True
            message = (
                f"Not keeping up: {dropped} frames or readings dropped so far, and the models run at"
                f" {1 / self.slowdown:.0%} of their rates. Lower the camera's resolution or free the processor."
            )
            return Status(round(time, 3), "scheduler", "overloaded", message, dropped)
        if self._overloaded and self.slowdown == 1:
            self._overloaded = False
            return Status(round(time, 3), "scheduler", "ok", "Keeping up again, at full rates.", dropped)
        return None
