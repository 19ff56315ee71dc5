"""Lines for the event log that say when the device was working. A crash or a power cut leaves no line of its own."""

import math
from collections.abc import Mapping

from edge_emotion.events import WORKING_STATES, Status
from edge_emotion.reports.uptime import HEARTBEAT_SECONDS
from edge_emotion.settings import Settings

MESSAGES = {"ok": "Reading.", "paused": "Paused.", "blind": "The device gives nothing to read.", "stopped": "Stopped."}


def working_state(settings: Settings, paused: bool, statuses: Mapping[str, Status]) -> str:
    """Visitors are counted by the camera, or by the microphone if the camera is off."""
    if paused:
        return "paused"
    status = statuses.get("microphone" if settings.camera is False else "camera")
    # A device has no status for the moment in which it opens. One that then fails gets it within two seconds.
    return "ok" if status is None or status.state in WORKING_STATES else "blind"


class Heartbeat:
    """Gives an `uptime` status at each change of state, and every two minutes besides."""

    def __init__(self) -> None:
        self._state: str | None = None
        self._time = -math.inf

    def beat(self, time: float, state: str) -> list[Status]:
        if state == self._state and time - self._time < HEARTBEAT_SECONDS:
            return []
        self._state = state
        self._time = time
        return [Status(time, "uptime", state, MESSAGES[state])]
