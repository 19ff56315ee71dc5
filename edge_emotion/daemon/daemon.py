"""Wires the inference loop to the socket, the event log and systemd."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

from edge_emotion import __version__
from edge_emotion.daemon.event_log import EventLog
from edge_emotion.daemon.protocol import encode, response
from edge_emotion.daemon.server import Server
from edge_emotion.daemon.signals import Signals
from edge_emotion.daemon.systemd.notify import Notifier
from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.events import LOOP_SOURCES, Event, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.pipeline.loop import Loop
from edge_emotion.privacy.policy import covers
from edge_emotion.settings import GPU_BACKENDS, Settings

FIXED_AT_START = ("privacy", "strict", "allow_network", "backend", "socket", "socket_group", "log_dir")
"""The lock-down was made from these, and cannot be changed."""


class Daemon:
    def __init__(self, loop: Loop, server: Server, log: EventLog | None, load: Callable[[], Settings]) -> None:
        self._loop, self._server, self._log, self._load = loop, server, log, load
        self._systemd, self._started = Notifier(), time.time()
        self._locked_for = loop.settings
        self._statuses: dict[str, Status] = {}
        """The latest of each source."""

    def run(self, privacy: Status, signals: Signals) -> None:
        self._publish(
            [
                privacy,
                self._loop.backend_status,
                Status(0.0, "stream", "ok", f"Serving events on {self._loop.settings.socket}."),
            ]
        )
        self._systemd.send(READY=1)
        try:
            while not signals.stop and not self._loop.ended:
                self._server.serve(self._greeting, self._answer)
                self._publish(self._loop.step() + (self._log.news(self._loop.time) if self._log else []))
                while signals.orders and not self._loop.ended:
                    self._obey(signals.orders.popleft())
                self._systemd.still_alive()
        finally:
            self._systemd.send(STOPPING=1)
            self._publish(self._loop.close())

    def _publish(self, events: list[Event]) -> None:
        if not events:
            return
        self._server.publish([encode(event.to_dict()) for event in events], self._loop.time)
        if self._log:
            self._log.take(events)
        for status in (event for event in events if isinstance(event, Status)):
            before, self._statuses[status.source] = self._statuses.get(status.source), status
            if before is None or before.state != status.state or status.source == "settings":
                troubles = [f"{each.source} {each.state}" for each in self._statuses.values() if each.state != "ok"]
                self._systemd.send(STATUS=", ".join(troubles) or "Reading")
                with suppress(OSError):  # A full disk or a closed terminal is no reason to stop.
                    print(printable(status.message), file=sys.stderr, flush=True)

    def _greeting(self) -> list[bytes]:
        return [encode(status.to_dict()) for status in sorted(self._statuses.values(), key=lambda each: each.time)]

    def _obey(self, order: str) -> None:
        if order == "reload":
            self._systemd.send(RELOADING=1, MONOTONIC_USEC=time.monotonic_ns() // 1000)
            self._publish(self._reload())
            self._systemd.send(READY=1)
        elif order == "pause":
            self._forget_devices()
            self._publish(self._loop.pause())
        elif order == "resume":
            self._publish(self._loop.resume())

    def _answer(self, command: str) -> bytes:
        self._obey(command)
        return response(
            command,
            True,
            time=self._loop.time,
            state="paused" if self._loop.paused else "running",
            privacy=self._loop.settings.privacy,
            version=__version__,
            started=round(self._started, 3),
            clients=self._server.clients,
            statuses=[status.to_dict() for status in self._statuses.values()],
        )

    def _reload(self) -> list[Event]:
        try:
            old, new = self._loop.settings, self._load()
            fixed = [name for name in FIXED_AT_START if getattr(old, name) != getattr(new, name)]
            fixed += ["the kind of source"] * (not covers(self._locked_for, new))
            fixed += ["the models on a GPU"] * (new.models != old.models and new.backend in GPU_BACKENDS)
            if fixed:
                raise SettingsError(f"Changing {' and '.join(fixed)} takes a restart.")
            events = []
            if new != old:
                events = self._loop.reconfigure(new)
                self._forget_devices()
        except EdgeEmotionError as error:
            return [Status(self._loop.time, "settings", "rejected", f"The old settings stay in use. {error}")]
        if self._log:
            self._log.configure(new)
        return [*events, Status(self._loop.time, "settings", "ok", "The settings were reloaded.")]

    def _forget_devices(self) -> None:
        for source in LOOP_SOURCES:
            self._statuses.pop(source, None)
