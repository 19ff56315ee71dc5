"""The listening socket, with a bounded number of threads behind it."""

import errno
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from socketserver import ThreadingTCPServer
from typing import Any

from edge_emotion.clients.dashboard.broadcaster import Broadcaster
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.handler import MAX_VIEWERS, Handler, Parts
from edge_emotion.clients.dashboard.site import load_site
from edge_emotion.errors import ServiceError, SettingsError

MAX_CONNECTIONS = 2 * MAX_VIEWERS


class Dashboard(ThreadingTCPServer):
    """Not an `HTTPServer`, which looks its own name up as it starts."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = MAX_CONNECTIONS

    def __init__(
        self,
        host: str,
        port: int,
        order: Callable[[str], object],
        token: str | None = None,
        names: Iterable[str] = (),
        notice: str | None = None,
    ) -> None:
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise SettingsError(f"--host {host!r} is no address. Give one of this machine, without a port.") from None
        self.address_family, *_, address = min(found, key=lambda each: each[0])
        self.broadcaster, self._places = Broadcaster(), threading.Semaphore(MAX_CONNECTIONS)
        parts = Parts(Guard(str(address[0]), host, token, names), load_site(notice), self.broadcaster, order)
        try:
            super().__init__(address, partial(Handler, parts))  # type: ignore[arg-type]
        except OSError as error:
            remedy = "an address of this machine" if error.errno == errno.EADDRNOTAVAIL else "another --port, or 0"
            raise ServiceError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose {remedy}.") from None

    @property
    def url(self) -> str:
        """Where a browser on this machine finds it."""
        host, port = self.socket.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self:
            threading.Thread(target=self.serve_forever, args=(0.2,), name="Dashboard", daemon=True).start()
            try:
                yield
            finally:
                self.shutdown()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # Browsers hang up as they please.
            super().handle_error(request, client_address)
