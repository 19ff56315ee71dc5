"""The dashboard's web server: Tornado on a thread of its own, with limits on connections and on requests."""

import asyncio
import errno
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPServerRequest
from tornado.iostream import IOStream
from tornado.web import Application

from edge_emotion.clients.address import Address
from edge_emotion.clients.dashboard.broadcaster import Broadcaster
from edge_emotion.clients.dashboard.events_socket import MAX_VIEWERS, EventsSocket
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.handlers import MAX_BODY_BYTES, STALL_SECONDS, OversizedHandler, Parts, SiteHandler
from edge_emotion.clients.dashboard.history import HistoryHandler
from edge_emotion.clients.dashboard.local_users import SocketUsers
from edge_emotion.clients.dashboard.site import Site
from edge_emotion.daemon.listener import SYSTEM_SOCKET
from edge_emotion.errors import ServiceError, SettingsError

MAX_CONNECTIONS = 2 * MAX_VIEWERS


class _Routes(Application):
    def __init__(self, parts: Parts) -> None:
        self._arguments = {"parts": parts}
        super().__init__(
            [
                (r"/events/*", EventsSocket, self._arguments),
                (r"/history(?:\.csv|\.html|/*)", HistoryHandler, self._arguments),
                (r".*", SiteHandler, self._arguments),
            ],
            log_function=lambda handler: None,  # A URL may hold the token.
            websocket_max_message_size=MAX_BODY_BYTES,
        )

    def find_handler(self, request: HTTPServerRequest, **arguments: Any) -> Any:
        size = request.headers.get("Content-Length", "0")
        if not (size.isdecimal() and len(size) < 10 and int(size) <= MAX_BODY_BYTES):
            return self.get_handler_delegate(request, OversizedHandler, self._arguments)
        return super().find_handler(request, **arguments)


class _LimitedServer(HTTPServer):
    """Hangs up on a connection past `MAX_CONNECTIONS`. WebSockets count too."""

    streams: frozenset[IOStream] = frozenset()

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        self.streams = frozenset(each for each in self.streams if not each.closed())
        if len(self.streams) >= MAX_CONNECTIONS:
            stream.close()
        else:
            self.streams |= {stream}
            super().handle_stream(stream, address)


class Dashboard:
    """Listens from the moment it is made, and answers within `serving()`. Events go in through `broadcaster`."""

    def __init__(
        self,
        host: str,
        port: int,
        order: Callable[[str], object],
        token: str | None = None,
        names: Iterable[str] = (),
        notice: str | None = None,
        log_dir: str | None = None,
        socket_path: str | None = None,
    ) -> None:
        family, address = _resolve(host, port)
        guard = Guard(address[0], host, token, names)
        site = Site(notice)
        self._socket = _listen(family, address, host)
        self.address = Address(*self._socket.getsockname()[:2])
        self.broadcaster = Broadcaster({"version": site.version, "has_token": token is not None}, log_dir)
        self.sessions = guard.sessions
        self.users = SocketUsers(socket_path)
        of_service = socket_path in (None, SYSTEM_SOCKET)
        self._parts = Parts(guard, self.users, site, self.broadcaster, order, self.address.port, log_dir, of_service)

    @property
    def url(self) -> str:
        """Where a browser on this machine finds it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.address.host, self.address.host)
        return f"http://{Address(host, self.address.port)}/"

    @contextmanager
    def serving(self) -> Iterator[None]:
        logging.getLogger("tornado.general").disabled = True  # It quotes bad requests, which may hold the token.
        stop = Future[None]()
        thread = threading.Thread(target=asyncio.run, args=(self._serve(stop),), name="Dashboard", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set_result(None)
            thread.join()

    async def _serve(self, stop: Future[None]) -> None:
        server = _LimitedServer(
            _Routes(self._parts),
            max_body_size=MAX_BODY_BYTES,
            idle_connection_timeout=STALL_SECONDS,
            body_timeout=STALL_SECONDS,
        )
        server.add_socket(self._socket)
        await asyncio.wrap_future(stop)
        server.stop()
        for stream in server.streams:
            stream.close()
        # The handlers notice their closed streams and end by themselves. Cancelled, they would log errors.
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=STALL_SECONDS)


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """The one address to listen on, which is IPv4 if the host has both kinds."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise SettingsError(f"--host {host!r} is no address. Give one of this machine, without a port.") from None
    family, *_, address = min(found, key=lambda each: each[0])
    return family, address


def _listen(family: socket.AddressFamily, address: tuple[Any, ...], host: str) -> socket.socket:
    try:
        listening = socket.create_server(
            address, family=family, backlog=MAX_CONNECTIONS, dualstack_ipv6=address[0] == "::"
        )
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None) or errno.EADDRNOTAVAIL
        remedy = "an address of this machine" if number == errno.EADDRNOTAVAIL else "another --port, or 0"
        raise ServiceError(
            f"Cannot listen on {host}, port {address[1]}: {os.strerror(number)}. Choose {remedy}."
        ) from None
    listening.setblocking(False)
    return listening
