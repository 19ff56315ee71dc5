"""Run one bridge until it is told to stop."""

import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Protocol

from edge_emotion.clients.state import DaemonState, Line
from edge_emotion.clients.subscription import Subscription
from edge_emotion.daemon.systemd.notify import Notifier
from edge_emotion.events import Status
from edge_emotion.outputs.escaping import printable


class Bridge(Protocol):
    """Carries the daemon's lines to another system. No method may wait for that system."""

    def send(self, line: Line) -> None: ...
    def tick(self) -> None: ...
    def close(self) -> None: ...


def print_note(message: str) -> None:
    """Print a line on standard error."""
    with suppress(OSError):  # A closed terminal is no reason to stop.
        print(printable(message), file=sys.stderr, flush=True)


def relay(socket: str | None, open_bridge: Callable[[DaemonState], Bridge], transcripts: bool = False) -> None:
    """Feed a bridge with the daemon's lines until SIGTERM or SIGINT, and then let everyone leave."""
    subscription = Subscription(socket)
    daemon_state = DaemonState(transcripts)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: subscription.close())
    systemd = Notifier()
    now = 0.0
    with closing(open_bridge(daemon_state)) as bridge:
        systemd.send(READY=1)
        for line in subscription.with_ticks():
            daemon_state.note_link(subscription.setup, subscription.answering)
            if line is None:
                bridge.tick()
                systemd.still_alive()
                continue
            now = line.get("time", now)
            for passed in daemon_state.take(line):
                bridge.send(passed)
            if line.get("source") == "daemon":
                print_note(line["message"])
                systemd.send(STATUS=line["message"])
        systemd.send(STOPPING=1)
        for passed in daemon_state.take(Status(now, "daemon", "lost", "The bridge has stopped.").to_dict()):
            bridge.send(passed)
