"""Passes the daemon's events to every open page, without ever waiting for one."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from edge_emotion.clients.dashboard.logged_totals import logged_aggregates
from edge_emotion.clients.state import DaemonState, Line

BACKLOG = 200
"""The most messages that wait for one page: about 20 s, and more than a greeting."""
KEPT_AGGREGATES = 96
"""A day of the default buckets."""
RESET = b'{"type": "reset"}'
"""Tells a page to forget all that it knows. A greeting begins with it."""


class Viewer:
    """The messages that wait for one page."""

    def __init__(self, waiting: list[bytes], wake: Callable[[], object]) -> None:
        self.waiting = waiting
        self.wake = wake


class Broadcaster:
    """Keeps the daemon's state, and a queue for each page. Any thread may call it.

    Pages keep no model of the daemon. They get its state in a `heartbeat`, when it changes and when all is quiet.
    """

    def __init__(self, about_site: Line | None = None, log_dir: str | None = None) -> None:
        """`about_site` is what pages are told of the server itself. `log_dir` takes the place of the daemon's."""
        self._log_dir = log_dir
        self._started = time.time()
        self._has_read_log = False
        self._about_site = about_site or {}
        self._lock = threading.Lock()
        self._viewers = set[Viewer]()
        self._state = DaemonState(transcripts=True)
        self._aggregates: deque[bytes] = deque(maxlen=KEPT_AGGREGATES)
        self._told_state = self._state_for_pages()

    @property
    def viewers(self) -> int:
        return len(self._viewers)

    @property
    def setup(self) -> Line:
        return self._state.setup

    @property
    def log_dir(self) -> str | None:
        """The event log that the operator named, or else the one that the daemon says it keeps."""
        return self._log_dir or self.setup.get("log_dir")

    def publish(self, event: Line) -> None:
        with self._lock:
            for line in self._state.take(event):
                if line["type"] == "aggregate":
                    # It may be looked at hours later, so it gets the time of day.
                    message = json.dumps({**line, "received": time.time()}).encode()
                    self._send(message)
                    self._aggregates.append(message)
                else:
                    self._send(json.dumps(line).encode())
            self._send_changed_state()
        if self._state.aggregating and not self._has_read_log and self.log_dir:
            self._restore_aggregates(self.log_dir)

    def _restore_aggregates(self, log_dir: str) -> None:
        self._has_read_log = True
        earlier = [json.dumps(each).encode() for each in logged_aggregates(log_dir, self._started)]
        if not earlier:
            return
        with self._lock:
            self._aggregates = deque([*earlier, *self._aggregates], KEPT_AGGREGATES)
            for viewer in self._viewers:
                viewer.waiting = self._greeting()
                viewer.wake()

    def note_link(self, setup: Line, answering: bool) -> None:
        with self._lock:
            self._state.note_link(setup, answering)
            self._send_changed_state()

    @contextmanager
    def viewer(self, wake: Callable[[], object] = lambda: None) -> Iterator[Viewer]:
        """A queue that begins with the greeting. `wake` is called, on the publisher's thread, when it grows."""
        with self._lock:
            viewer = Viewer(self._greeting(), wake)
            self._viewers.add(viewer)
        try:
            yield viewer
        finally:
            with self._lock:
                self._viewers.remove(viewer)

    def take(self, viewer: Viewer) -> list[bytes]:
        """Empty a page's queue."""
        with self._lock:
            taken, viewer.waiting = viewer.waiting, []
        return taken

    def heartbeat(self) -> bytes:
        return json.dumps({"type": "heartbeat", "site": self._about_site, "daemon": self._told_state}).encode()

    def _state_for_pages(self) -> Line:
        state = self._state
        return {
            "state": state.state,
            "answering": state.answering,
            "aggregating": state.aggregating,
            "blind": state.blind,
            "dead_devices": state.dead_devices,
            "setup": {name: value for name, value in state.setup.items() if name != "log_dir"},
            "statuses": dict(state.statuses),
        }

    def _send_changed_state(self) -> None:
        state = self._state_for_pages()
        if state != self._told_state:
            self._told_state = state
            self._send(self.heartbeat())

    def _send(self, message: bytes) -> None:
        for viewer in self._viewers:
            if len(viewer.waiting) >= BACKLOG:
                viewer.waiting = self._greeting()  # A page that has stalled begins afresh.
            viewer.waiting.append(message)
            viewer.wake()

    def _greeting(self) -> list[bytes]:
        statuses = [json.dumps(status).encode() for status in self._state.statuses.values()]
        return [RESET, *statuses, *self._aggregates, self.heartbeat()]
