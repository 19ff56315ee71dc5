"""Events to every open page, without ever waiting for one."""

import json
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from edge_emotion.events import LOOP_SOURCES

BACKLOG = 200
"""The most that waits for one page: about 20 s, and more than a greeting."""
KEPT_AGGREGATES = 96
"""A day of the default buckets."""
RESET, HEARTBEAT = b'{"type": "reset"}', b'{"type": "heartbeat"}'


class Viewer:
    def __init__(self, news: threading.Condition, greeting: list[bytes]) -> None:
        self._news, self.waiting = news, greeting

    def take(self, seconds: float) -> list[bytes]:
        """All that waits; or, if nothing comes in this time, a heartbeat."""
        with self._news:
            self._news.wait_for(lambda: self.waiting, seconds)
            taken, self.waiting = self.waiting, []
        return taken or [HEARTBEAT]


class Broadcaster:
    """Keeps statuses and aggregates for a page that opens later, and nothing about a person."""

    def __init__(self) -> None:
        self._news, self._viewers = threading.Condition(), set[Viewer]()
        self._statuses: dict[str, bytes] = {}
        self._aggregates: deque[bytes] = deque(maxlen=KEPT_AGGREGATES)
        self._aggregating = False

    @property
    def viewers(self) -> int:
        return len(self._viewers)

    def publish(self, event: Mapping[str, Any]) -> None:
        if self._aggregating and event["type"] not in ("status", "aggregate"):
            return
        # An aggregate may be looked at hours later, so it gets the time of day.
        message = json.dumps({**event, "received": time.time()} if event["type"] == "aggregate" else event).encode()
        with self._news:
            for viewer in self._viewers:
                if len(viewer.waiting) >= BACKLOG:
                    viewer.waiting = self._greeting()  # A page that has stalled begins afresh.
                viewer.waiting.append(message)
            self._keep(event, message)
            self._news.notify_all()

    def _keep(self, event: Mapping[str, Any], message: bytes) -> None:
        if event["type"] == "aggregate":
            self._aggregates.append(message)
        elif event["type"] == "status" and event["source"] != "client":
            if event["source"] == "daemon":
                self._statuses.clear()
                self._aggregating = event.get("privacy") == "aggregate"
            elif event["state"] == "paused":
                self._statuses = {source: each for source, each in self._statuses.items() if source not in LOOP_SOURCES}
            self._statuses[event["source"]] = message

    def _greeting(self) -> list[bytes]:
        return [RESET, *self._statuses.values(), *self._aggregates]

    @contextmanager
    def viewer(self) -> Iterator[Viewer]:
        with self._news:
            self._viewers.add(viewer := Viewer(self._news, self._greeting()))
        try:
            yield viewer
        finally:
            with self._news:
                self._viewers.remove(viewer)
