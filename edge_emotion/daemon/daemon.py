"""Wires the inference loop to the socket, the event log and systemd."""

import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace

from edge_emotion import __version__
from edge_emotion.daemon.configuration import Configuration
from edge_emotion.daemon.event_log import EventLog
from edge_emotion.daemon.fingerprint import describe_device
from edge_emotion.daemon.last_good import LastGood
from edge_emotion.daemon.listener import Listener
from edge_emotion.daemon.pause_marker import PauseMarker
from edge_emotion.daemon.protocol import encode, response
from edge_emotion.daemon.reloading import check_reloadable, describe_changes, release_memory
from edge_emotion.daemon.server import Server
from edge_emotion.daemon.signals import Signals
from edge_emotion.daemon.systemd.notify import Notifier
from edge_emotion.daemon.uptime import Heartbeat, working_state
from edge_emotion.errors import EdgeEmotionError
from edge_emotion.events import LOOP_SOURCES, Event, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.pipeline.loop import Loop
from edge_emotion.privacy.policy import restated

FILE_CHECK_SECONDS = 0.5
"""How often to see that the socket's file and the pause marker are still there."""
RELEASE_AGAIN_SECONDS = 10.0
"""A transcription that is under way at a reload holds the old models until it ends."""
ALWAYS_PRINTED = ("settings", "privacy", "socket")
"""Each status of these sources is news. Those of the others are printed only when the state changes."""


class Daemon:
    """Steps the loop, publishes its events, and obeys signals and requests between the steps."""

    def __init__(
        self,
        loop: Loop,
        listener: Listener,
        log: EventLog | None,
        marker: PauseMarker,
        configuration: Configuration,
        load: Callable[[], Configuration],
        last_good: LastGood,
    ) -> None:
        self._loop = loop
        self._listener = listener
        self._server = Server(listener.socket)
        self._log = log
        self._marker = marker
        self._configuration = configuration
        self._load = load
        self._last_good = last_good
        self._systemd = Notifier()
        self._heartbeat = Heartbeat()
        self._started = time.time()
        self._files_checked = time.monotonic()
        self._release_at = math.inf
        self._locked_for = loop.settings
        self._device = describe_device(loop.settings)
        self._statuses: dict[str, Status] = {}
        """The latest of each source."""

    def run(self, privacy: Status, signals: Signals, rejection: Status | None = None) -> None:
        """`rejection` is given if it has had to start with the last good settings."""
        serving = Status(0.0, "stream", "ok", f"Serving events on {self._loop.settings.socket}.")
        self._publish([privacy, self._loop.backend_status, serving])
        if rejection:
            self._publish([rejection])
        else:
            self._last_good.forget()
        if self._marker.is_set:  # Before the first step, which would open the devices.
            self._pause("It was paused when it last ran. Resume it with `edge-emotion service resume`.")
        self._systemd.send(READY=1)
        try:
            self._obey_signals(signals)
            while not signals.stop and not self._loop.ended:
                self._log_uptime(working_state(self._loop.settings, self._loop.paused, self._statuses))
                self._check_files()
                self._server.serve(self._greeting, self._answer)
                self._publish(self._loop.step())
                if self._log:
                    self._publish(self._log.news(self._loop.time))
                self._obey_signals(signals)
                if time.monotonic() >= self._release_at:
                    self._release_at = math.inf
                    release_memory()
                self._systemd.still_alive()
            self._marker.stop_cleanly()
        finally:
            self._systemd.send(STOPPING=1)
            self._log_uptime("stopped")
            self._publish(self._loop.close())
            self._server.close()

    def _publish(self, events: list[Event]) -> None:
        if not events:
            return
        self._server.publish([encode(event.to_dict()) for event in events], self._loop.time)
        if self._log:
            self._log.take(events)
        for event in events:
            if isinstance(event, Status):
                self._announce(event)

    def _announce(self, status: Status) -> None:
        before = self._statuses.get(status.source)
        self._statuses[status.source] = status
        if before is None or before.state != status.state or status.source in ALWAYS_PRINTED:
            troubles = [f"{each.source} {each.state}" for each in self._statuses.values() if each.state != "ok"]
            self._systemd.send(STATUS=", ".join(troubles) or "Reading")
            print(printable(status.message), file=sys.stderr, flush=True)

    def _log_uptime(self, state: str) -> None:
        if self._log:
            self._log.take(self._heartbeat.beat(self._loop.time, state))

    def _check_files(self) -> None:
        """Without its socket nobody could pause the daemon. If that cannot be made again, this raises and it stops."""
        if time.monotonic() - self._files_checked < FILE_CHECK_SECONDS:
            return
        self._files_checked = time.monotonic()
        if not self._listener.is_reachable:
            self._server.stop_listening()
            self._listener.reopen()
            self._server.listen_on(self._listener.socket)
            message = f"The socket {self._loop.settings.socket} was deleted, and has been made again."
            self._publish([Status(self._loop.time, "socket", "ok", message)])
        if self._loop.paused and not self._marker.is_set:
            self._mark(paused=True)

    def _greeting(self) -> list[bytes]:
        return [encode(status.to_dict()) for status in sorted(self._statuses.values(), key=lambda each: each.time)]

    def _obey_signals(self, signals: Signals) -> None:
        while signals.orders and not self._loop.ended:
            self._obey(signals.orders.popleft())

    def _obey(self, order: str) -> None:
        if order == "reload":
            self._systemd.send(RELOADING=1, MONOTONIC_USEC=time.monotonic_ns() // 1000)
            *events, outcome = self._reload()
            release_memory()
            self._release_at = time.monotonic() + RELEASE_AGAIN_SECONDS
            self._publish(events)
            if self._log:  # Only now, as the visits that the reload ended were made with the old settings.
                self._log.configure(self._loop.settings, self._device)
            self._publish([outcome])
            self._systemd.send(READY=1)
        elif order == "pause":
            # The marker comes first: closing a driver that hangs is a likely moment for a crash.
            self._pause(self._mark(paused=True))
        elif order == "stop_speaking":
            self._loop.stop_speaking()
        elif order == "resume":
            self._publish(_with_remark(self._loop.resume(), self._mark(paused=False)))

    def _pause(self, remark: str) -> None:
        self._forget_devices()
        self._publish(_with_remark(self._loop.pause(), remark))

    def _mark(self, paused: bool) -> str:
        """Set or clear the pause marker. Returns a sentence if that fails, which must not stop the order itself."""
        try:
            if paused:
                self._marker.set()
            else:
                self._marker.clear()
        except OSError as error:
            if paused:
                return f"A crash would end this pause, as {self._marker.path} cannot be made: {error.strerror}."
            return f"The next start will be paused, as {self._marker.path} cannot be deleted: {error.strerror}."
        return self._marker.warning if paused else ""

    def _answer(self, command: str) -> bytes:
        self._obey(command)
        settings = self._loop.settings
        return response(
            command,
            True,
            time=self._loop.time,
            state="paused" if self._loop.paused else "running",
            privacy=settings.privacy,
            version=__version__,
            started=round(self._started, 3),
            clients=self._server.clients,
            statuses=[status.to_dict() for status in self._statuses.values()],
            device=self._device.to_dict(),
            setup={
                "camera": settings.camera is not False,
                "microphone": settings.mic is not False,
                "mask": settings.mask,
                "words": settings.words,
                "transcripts": settings.transcripts,
                "respond": settings.respond,
                "writer": settings.respond and bool(settings.writer_socket),
                "log_dir": os.path.abspath(settings.log_dir) if settings.log_dir else None,
            },
        )

    def _reload(self) -> list[Event]:
        """Returns the events that the reload gave rise to. The last is the status that tells how it went."""
        old = self._loop.settings
        events: list[Event] = []
        try:
            loaded = self._load()
            new = loaded.settings
            new_models = loaded.model_files != self._configuration.model_files
            check_reloadable(self._locked_for, old, new, new_models)
            if new != old or new_models or new.respond:  # The phrases file may have changed under the same name.
                self._systemd.expect_loading(new.backend)
                events = self._loop.reconfigure(new, new_models)
                self._forget_replies()
            if new != old or new_models:
                self._forget_devices()
        except EdgeEmotionError as error:
            message = f"The old settings stay in use. {error}{self._last_good.keep(self._configuration)}"
            return [Status(self._loop.time, "settings", "rejected", message)]
        self._configuration = loaded
        self._last_good.forget()
        self._device = describe_device(new)
        privacy = restated(self._statuses["privacy"], old, new)
        if privacy != self._statuses["privacy"]:
            events.append(replace(privacy, time=self._loop.time))
        message = f"The settings were reloaded. {describe_changes(old, new, new_models)}"
        if new.respond and new.phrases:
            message += f" {new.phrases} was read again."
        return [*events, Status(self._loop.time, "settings", "ok", message)]

    def _forget_devices(self) -> None:
        for source in LOOP_SOURCES:
            self._statuses.pop(source, None)

    def _forget_replies(self) -> None:
        """A loudspeaker or a writer that still fails after a reload is reported anew."""
        for source in ("reply", "writer"):
            self._statuses.pop(source, None)


def _with_remark(events: list[Event], remark: str) -> list[Event]:
    """Add a sentence to the status that tells of a pause or its end."""
    return [
        replace(event, message=f"{event.message} {remark}")
        if remark and isinstance(event, Status) and event.source == "stream"
        else event
        for event in events
    ]
