"""The daemon's lines for a client that stays for months, while the daemon comes and goes."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing

from edge_emotion.clients.connection import ANSWER_SECONDS, Connection, NoDaemonError
from edge_emotion.clients.state import Line
from edge_emotion.daemon.listener import check_length
from edge_emotion.daemon.server import BACKLOG_LINES
from edge_emotion.errors import ServiceError
from edge_emotion.events import Status

FIRST_RETRY_SECONDS = 0.1
LAST_RETRY_SECONDS = 2.0
STARTUP_SECONDS = 10.0
"""A daemon that was started together with its client gets this long before it is reported as not running."""
QUIET_SECONDS = 2.0
"""A daemon that is paused or aggregates says nothing, and so does one that hangs. After this long, it is asked."""
HANG_SECONDS = 2.8
"""After this long without a word, `answering` is false. The link is given up only after `ANSWER_SECONDS`."""
TICK_SECONDS = 0.1


class Subscription:
    """Yields each line of the daemon as a dict, until `close()`, which any thread or a signal handler may call.

    A `status` with source `daemon` comes first, and again whenever the link comes (`ok`) or goes (`lost`). An `ok`
    also has the daemon's `privacy`, `paused`, `version` and `started`. The latest status of each source follows it.
    """

    def __init__(self, socket: str | None) -> None:
        if socket:
            check_length(socket)
        self._socket = socket
        self._closed = False
        self._time = 0.0
        self.setup: Line = {}
        """The `setup` in the daemon's latest answer to `status`, with that answer's `device`."""
        self.answering = True

    def close(self) -> None:
        self._closed = True

    def __iter__(self) -> Iterator[Line]:
        return filter(None, self.with_ticks())

    def with_ticks(self) -> Iterator[Line | None]:
        """The same lines, and None ten times a second, for a caller who has work of its own."""
        startup_ends = time.monotonic() + STARTUP_SECONDS
        delay = FIRST_RETRY_SECONDS
        reported = None  # What has been said of the present absence: nothing, "starting" or "lost".
        while not self._closed:
            try:
                with closing(Connection(self._socket, patience_seconds=0)) as connection:
                    for line in self._session(connection):
                        if line:
                            reported = None
                            startup_ends = 0.0
                            delay = FIRST_RETRY_SECONDS
                            self._time = line.get("time", self._time)
                        yield line
            except ServiceError as error:
                absence, message = "lost", str(error)
                if isinstance(error, NoDaemonError) and time.monotonic() < startup_ends:
                    absence, message = "starting", f"Waiting for `edge-emotion daemon` to start on {error.path}."
                if reported not in (absence, "lost"):
                    reported = absence
                    yield Status(self._time, "daemon", "lost", message).to_dict()
            retry_at = time.monotonic() + delay
            while not self._closed and time.monotonic() < retry_at:
                time.sleep(TICK_SECONDS)
                yield None
            delay = min(1.5 * delay, LAST_RETRY_SECONDS)

    def _session(self, connection: Connection) -> Iterator[Line | None]:
        """The lines of one connection. No event is passed on before the privacy mode is known."""
        connection.send("status")
        greeted = False
        early = deque[Line](maxlen=BACKLOG_LINES)
        for line in self._while_alive(connection):
            if line is None:
                yield None
            elif line["type"] == "response":
                self.setup = {**line.get("setup", {}), "device": line.get("device")}
                if not greeted:
                    greeted = True
                    yield _link_status(line)
                    yield from early
            elif not greeted:
                early.append(line)
            else:
                if line.get("source") == "settings":
                    connection.send("status")  # A reload may have changed the setup.
                yield line

    def _while_alive(self, connection: Connection) -> Iterator[Line | None]:
        heard_at = time.monotonic()
        asked = False
        while not self._closed:
            for line in connection.messages(TICK_SECONDS):
                self.answering = True
                yield line
                heard_at = time.monotonic()
                asked = False
            yield None
            quiet_seconds = time.monotonic() - heard_at
            if connection.ended:
                raise ServiceError("The daemon has stopped. Waiting for it to start again.")
            if quiet_seconds > QUIET_SECONDS and not asked:
                connection.send("status")
                asked = True
                heard_at = time.monotonic() - QUIET_SECONDS  # It may be this process that was stopped.
            elif quiet_seconds > ANSWER_SECONDS:
                raise ServiceError("The daemon gives no answer. Look at its log, and restart it.")
            elif quiet_seconds > HANG_SECONDS:
                self.answering = False


def _link_status(response: Line) -> Line:
    status = Status(response["time"], "daemon", "ok", "Connected to the daemon.").to_dict()
    facts = {name: response[name] for name in ("privacy", "version", "started")}
    return {**status, **facts, "paused": response["state"] == "paused"}
