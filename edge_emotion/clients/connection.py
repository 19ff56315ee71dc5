"""A client's connection to the daemon's socket."""

import json
import os
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args

from edge_emotion.daemon import protocol
from edge_emotion.daemon.listener import SYSTEM_SOCKET, check_length, user_socket
from edge_emotion.errors import ServiceError
from edge_emotion.events import Event

START_SECONDS = 2.5
ANSWER_SECONDS = 10.0
MAX_LINE_BYTES = 1_000_000
_EVENTS = {kind.type: kind for kind in get_args(Event)}


class NoDaemonError(ServiceError):
    """Nothing listens on the socket."""

    def __init__(self, path: str) -> None:
        super().__init__(f"No daemon is running on {path}. Start one with `edge-emotion daemon`, or check --socket.")
        self.path = path


def socket_path(given: str | None) -> str:
    """With no path given, it is this user's daemon if one is there, and else the system's."""
    return given or (user_socket() if os.path.exists(user_socket()) else SYSTEM_SOCKET)


class Connection:
    """One connection to the daemon: reads its lines, and sends it commands. `Subscription` adds reconnecting."""

    def __init__(self, path: str | None, patience_seconds: float = START_SECONDS) -> None:
        """A daemon that was started a moment ago gets `patience_seconds` to come up."""
        self._path = socket_path(path)
        check_length(self._path)
        self.ended = False
        self._lines = deque[bytes]()
        self._rest = b""
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(ANSWER_SECONDS)
        try:
            self._connect(patience_seconds)
        except OSError as error:
            self.close()
            if isinstance(error, PermissionError):
                raise ServiceError(
                    f"You may not use {self._path}. Be the daemon's user, or join its group and log in again:"
                    " `sudo usermod -aG edge-emotion $USER`"
                ) from None
            raise NoDaemonError(self._path) from None

    def _connect(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(FileNotFoundError, ConnectionRefusedError):
                return self._socket.connect(self._path)
            time.sleep(0.05)
        self._socket.connect(self._path)

    def messages(self, seconds: float | None = None) -> Iterator[dict[str, Any]]:
        """Each line, until the daemon stops or the time is up."""
        deadline = seconds and time.monotonic() + seconds
        while not deadline or (left := deadline - time.monotonic()) > 0:
            if self._lines:
                yield self._parsed(self._lines.popleft())
                continue
            self._socket.settimeout(left if deadline else None)
            try:
                received = self._socket.recv(65536)
            except TimeoutError:
                return
            except ConnectionError:
                received = b""
            if not received:
                self.ended = True
                return
            *lines, self._rest = (self._rest + received).split(b"\n")
            self._lines += lines if len(self._rest) < MAX_LINE_BYTES else [b""]

    def _parsed(self, line: bytes) -> dict[str, Any]:
        try:
            message = json.loads(line)
            refused = message["type"] == "response" and not message["ok"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ServiceError(f"What answers on {self._path} is not edge-emotion. Check --socket.") from None
        if refused:
            raise ServiceError(message["message"])
        return message

    def send(self, command: str) -> None:
        """The answer comes among the messages."""
        with suppress(OSError):  # Reading tells why the daemon hung up.
            self._socket.sendall(protocol.encode({"command": command}))

    def request(self, command: str, seconds: float = ANSWER_SECONDS) -> dict[str, Any]:
        """Send a command, and wait this long for its answer."""
        self.send(command)
        for message in self.messages(seconds):
            if message["type"] == "response":
                return message
        later = "" if command == "status" or self.ended else f" It may still {command}, if it comes back."
        raise ServiceError(f"The daemon on {self._path} gave no answer.{later} Look at its log, and restart it.")

    def close(self) -> None:
        self._socket.close()


def as_event(message: dict[str, Any]) -> Event | None:
    """None for a type that is no event, or that only a newer daemon knows."""
    return _EVENTS[message["type"]].from_dict(message) if message["type"] in _EVENTS else None
