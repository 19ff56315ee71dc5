"""Events to many clients and requests from them, with no thread and without ever waiting for one."""

import select
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from edge_emotion.daemon import protocol
from edge_emotion.events import Status

MAX_CLIENTS = 256
BACKLOG_LINES = 300
"""What waits for one client beyond the kernel's buffer: about 30 s."""


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.socket = connection
        self.waiting: deque[bytes] = deque(maxlen=BACKLOG_LINES)
        self.heard = b""
        """The start of a request whose line has not ended yet."""
        self.sending = b""
        self.lost = 0
        self.talks = True
        """False once it has shut its sending side."""

    def queue(self, lines: list[bytes]) -> None:
        for line in lines:
            self.lost += len(self.waiting) == BACKLOG_LINES
            self.waiting.append(line)

    def flush(self, now: float) -> None:
        """Send what the kernel takes. A line that was begun is always finished."""
        with suppress(BlockingIOError):
            while self.sending or self.waiting:
                if not self.sending and self.lost:
                    message = f"This client lost {self.lost} events, as it did not read them. Read faster."
                    self.sending = protocol.encode(Status(now, "client", "overloaded", message, self.lost).to_dict())
                    self.lost = 0
                self.sending = self.sending or self.waiting.popleft()
                self.sending = self.sending[self.socket.send(self.sending) :]


class Server:
    """Sends each event to every client, and passes their requests on."""

    def __init__(self, listening: socket.socket) -> None:
        self._clients: dict[int, _Client] = {}
        self._poll = select.poll()
        self._time = 0.0
        self.listen_on(listening)

    def listen_on(self, listening: socket.socket) -> None:
        listening.setblocking(False)
        self._listening = listening
        self._poll.register(listening, select.POLLIN)

    def stop_listening(self) -> None:
        """Clients that are connected stay so."""
        self._poll.unregister(self._listening)

    @property
    def clients(self) -> int:
        return len(self._clients)

    def publish(self, lines: list[bytes], now: float) -> None:
        self._time = now
        for client in list(self._clients.values()):
            # In portions, so that a burst is not lost on a client whose kernel buffer has room.
            for start in range(0, len(lines), BACKLOG_LINES // 2):
                client.queue(lines[start : start + BACKLOG_LINES // 2])
                if not self._flush(client):
                    break

    def serve(self, greet: Callable[[], list[bytes]], answer: Callable[[str], bytes]) -> None:
        """Do what is waiting. A newcomer first gets the lines of `greet`."""
        for descriptor, ready in self._poll.poll(0):
            if descriptor == self._listening.fileno():
                self._accept(greet)
            elif client := self._clients.get(descriptor):
                if ready & select.POLLIN and client.talks:
                    self._read(client, answer)
                elif ready & (select.POLLHUP | select.POLLERR):
                    self._drop(client)
                self._flush(client)

    def _accept(self, greet: Callable[[], list[bytes]]) -> None:
        for _ in range(MAX_CLIENTS):
            try:
                client = _Client(self._listening.accept()[0])
            except OSError:
                return  # Nobody is left, or we are out of descriptors until someone leaves.
            self._clients[client.socket.fileno()] = client
            self._poll.register(client.socket, select.POLLIN)
            if len(self._clients) > MAX_CLIENTS:
                message = f"The daemon has its limit of {MAX_CLIENTS} clients. Close one, and connect again."
                self._refuse(client, protocol.response(None, False, message=message))
            else:
                client.queue(greet())
                self._flush(client)

    def _read(self, client: _Client, answer: Callable[[str], bytes]) -> None:
        try:
            received = client.socket.recv(protocol.MAX_REQUEST_BYTES)
        except OSError:
            received = b""
        client.talks = bool(received)  # One that has shut its sending side may still listen.
        *lines, client.heard = (client.heard + (received or b"\n")).split(b"\n")
        if max(map(len, [*lines, client.heard])) > protocol.MAX_REQUEST_BYTES:
            self._refuse(client, protocol.OVERSIZED)
            return
        for line in filter(bytes.strip, lines):
            command = protocol.parse_request(line)
            client.queue([answer(command) if command else protocol.MALFORMED])

    def _refuse(self, client: _Client, why: bytes) -> None:
        client.queue([why])
        self._flush(client)
        self._drop(client)

    def _flush(self, client: _Client) -> bool:
        """Whether the client is still there."""
        try:
            client.flush(self._time)
            self._poll.modify(client.socket, select.POLLIN * client.talks | select.POLLOUT * bool(client.sending))
        except (OSError, ValueError):
            # One that sent a request and hung up at once must still be obeyed.
            client.sending = b""
            client.waiting.clear()
            return False
        return True

    def _drop(self, client: _Client) -> None:
        if self._clients.pop(client.socket.fileno(), None):
            self._poll.unregister(client.socket)
            client.socket.close()

    def close(self) -> None:
        for client in list(self._clients.values()):
            self._drop(client)
