"""The daemon's lines for a client that stays for months, while the daemon comes and goes."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from edge_emotion.clients.connection import ANSWER_SECONDS, Connection
from edge_emotion.daemon.listener import check_length
from edge_emotion.daemon.server import BACKLOG_LINES
from edge_emotion.errors import ServiceError
from edge_emotion.events import Status

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.1, 2.0
QUIET_SECONDS = 2.0
"""A daemon that is paused or aggregates says nothing, and so does one that hangs. After this long, it is asked."""
WAKE_SECONDS = 0.1


class Subscription:
    """Yields each line of the daemon as a dict, until `close()`, which any thread or a signal handler may call.

    A `status` with source `daemon` comes first, and again whenever the link comes (`ok`) or goes (`lost`). An `ok`
    also has the daemon's `privacy`, `paused`, `version` and `started`. The latest status of each source follows it.
    """

    def __init__(self, socket: str | None) -> None:
        if socket:
            check_length(socket)
        self._socket, self._closed, self._time = socket, False, 0.0

    def close(self) -> None:
        self._closed = True

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return filter(None, self.with_ticks())

    def with_ticks(self) -> Iterator[dict[str, Any] | None]:
        """The same lines, and None ten times a second, for a caller who has work of its own."""
        told, delay = False, FIRST_RETRY_SECONDS
        while not self._closed:
            try:
                with closing(Connection(self._socket, patience_seconds=0)) as connection:
                    for message in self._session(connection):
                        if message:
                            told, delay = False, FIRST_RETRY_SECONDS
                            self._time = message.get("time", self._time)
                        yield message
            except ServiceError as error:
                if not told:
                    told = True
                    yield Status(self._time, "daemon", "lost", str(error)).to_dict()
            wake = time.monotonic() + delay
            while not self._closed and time.monotonic() < wake:
                time.sleep(WAKE_SECONDS)
                yield None
            delay = min(1.5 * delay, LAST_RETRY_SECONDS)

    def _session(self, connection: Connection) -> Iterator[dict[str, Any] | None]:
        """No event is passed on before the privacy mode is known."""
        connection.send("status")
        messages, early = self._while_alive(connection), deque[dict[str, Any]](maxlen=BACKLOG_LINES)
        for message in messages:
            if message is None:
                yield None
            elif message["type"] == "response":
                link = Status(message["time"], "daemon", "ok", "Connected to the daemon.").to_dict()
                facts = {name: message[name] for name in ("privacy", "version", "started")}
                yield {**link, **facts, "paused": message["state"] == "paused"}
                yield from early
                break
            else:
                early.append(message)
        yield from (message for message in messages if message is None or message["type"] != "response")

    def _while_alive(self, connection: Connection) -> Iterator[dict[str, Any] | None]:
        heard, asked = time.monotonic(), False
        while not self._closed:
            for message in connection.messages(WAKE_SECONDS):
                yield message
                heard, asked = time.monotonic(), False
            yield None
            quiet = time.monotonic() - heard
            if connection.ended:
                raise ServiceError("The daemon has stopped. Waiting for it to start again.")
            if quiet > QUIET_SECONDS and not asked:
                connection.send("status")
                heard, asked = time.monotonic() - QUIET_SECONDS, True  # It may be we who were stopped.
            elif quiet > ANSWER_SECONDS:
                raise ServiceError("The daemon gives no answer. Look at its log, and restart it.")
