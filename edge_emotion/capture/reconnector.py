"""Keep one device open for months: notice each way in which it fails, and open it again."""

import math
from collections.abc import Callable
from typing import Generic, TypeVar

from edge_emotion.capture.device import Device

D = TypeVar("D", bound=Device)
NOTICE_SECONDS = 1.5
"""A device that gives nothing, or nothing alive, for this long gets a status."""
DEAD_SECONDS = 30.0
"""After this long with dead input, it is opened again. Not sooner, as it may be a dark room or a muted microphone."""
FIRST_RETRY_SECONDS = 0.2
LAST_RETRY_SECONDS = 3.0
MAX_HUNG = 3
"""A read that hangs keeps its thread. With this many, nothing is opened until one of them returns."""

_MESSAGES = {
    "ok": "Reading {kind} {name}.",
    "missing": "{Kind} {name} has given nothing so far. Check that it is on, or run `edge-emotion devices`.",
    "stalled": "{Kind} {name} has stopped delivering. Check its connection.",
    "black": "{Kind} {name} gives a black picture. Check the lens cover and the light.",
    "frozen": "{Kind} {name} gives the same picture again and again, which is not read. Check the camera.",
    "silent": "{Kind} {name} gives only zeros, or one unchanging value. Check that it is not muted.",
}


class Reconnector(Generic[D]):
    """It never blocks, and takes the time as an argument."""

    def __init__(self, kind: str, open_device: Callable[[], D]) -> None:
        self.kind = kind
        self._open_device = open_device
        self.device: D | None = None
        self.state: str | None = None
        """None while a first opening is under way."""
        self.message = ""
        self.failed = False
        """Whether the latest opening that came to an end, came to nothing."""
        self._closing: list[D] = []
        self._working: D | None = None
        self._has_worked = False
        self._opened = 0.0
        self._retry_at = -math.inf
        self._retry_seconds = FIRST_RETRY_SECONDS
        self._fault: str | None = None
        self._alive = 0.0

    def note(self, fault: str | None, now: float) -> None:
        """Take note of a delivery, and of what is wrong with its content."""
        if fault is None or not self._has_worked:
            self._alive = now
        self._fault = fault
        self._has_worked = True
        self.failed = False
        self._retry_seconds = FIRST_RETRY_SECONDS

    def check(self, now: float) -> None:
        self._closing = [device for device in self._closing if not device.released()]
        if self.device is None and now >= self._retry_at and len(self._closing) < MAX_HUNG:
            self.device = self._open_device()
            self._opened = now
        if (device := self.device) is None:
            return
        quiet = now - device.heard_from
        if device.failure:
            self.state = "lost" if self._has_worked else "missing"
            self.message = device.failure
        elif quiet > NOTICE_SECONDS and (reason := device.waiting_for(now)):
            self.state = "waiting"
            self.message = reason
        elif quiet > NOTICE_SECONDS and (device.started or self.state not in ("missing", "lost")):
            self._set("stalled" if self._has_worked else "missing", device)
        elif device.started:
            self._working = device
            self._set(self._fault if self._fault and now - self._alive > NOTICE_SECONDS else "ok", device)
        dead = device.started and self._fault and now - max(self._alive, self._opened) > DEAD_SECONDS
        if device.failure or quiet > (device.give_up_seconds if device.started else device.patience_seconds) or dead:
            self.failed = device is not self._working
            self._close(device)
            self._retry_at = now + self._retry_seconds
            self._retry_seconds = min(1.5 * self._retry_seconds, LAST_RETRY_SECONDS)

    def stop(self) -> None:
        """Close the device. The next `check` opens it again."""
        if self.device:
            self._close(self.device)
        self.state = None
        self._retry_at = -math.inf

    def released(self, timeout: float) -> bool:
        """Whether every driver has let go. Only the latest is waited for."""
        return all(device.released(timeout if device is self._closing[-1] else 0) for device in self._closing)

    def _close(self, device: D) -> None:
        device.stop()
        self._closing.append(device)
        self.device = self._working = None

    def _set(self, state: str, device: D) -> None:
        self.state = state
        self.message = _MESSAGES[state].format(kind=self.kind, Kind=self.kind.capitalize(), name=device.name)
        if advice := device.advice(state):
            self.message += f" {advice}"
