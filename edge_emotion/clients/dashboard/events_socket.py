"""The WebSocket at /events, which sends one page its queue.

Server-sent events would be simpler, but a browser allows six of them to a site, and then loads nothing more from it.
"""

import asyncio
import re
import socket
from contextlib import ExitStack, suppress
from functools import partial

from tornado.iostream import IOStream
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from edge_emotion.clients.dashboard.broadcaster import Viewer
from edge_emotion.clients.dashboard.handlers import STALL_SECONDS, GuardedHandler

MAX_VIEWERS = 64
HEARTBEAT_SECONDS = 2.0
KERNEL_BYTES = 65536
"""Left to grow, the kernel's buffer would hold minutes of old readings for a page that has stalled."""
_KEY = re.compile(r"[A-Za-z0-9+/]{22}==")
"""Sixteen bytes in base 64, as RFC 6455 asks. Tornado checks the rest of the handshake."""


class EventsSocket(GuardedHandler, WebSocketHandler):
    """Sends only: a page that says anything is closed."""

    _sender: "asyncio.Task[None] | None" = None

    async def get(self) -> None:
        key = self.request.headers.get("Sec-WebSocket-Key")
        if key is None:
            self.answer(426, "This is the page's WebSocket.", {"Upgrade": "websocket", "Sec-WebSocket-Version": "13"})
        elif not _KEY.fullmatch(key):
            self.answer(400, "Sec-WebSocket-Key must be 16 bytes in base 64.")
        elif self.parts.broadcaster.viewers >= MAX_VIEWERS:
            self.answer(503, f"The dashboard has its limit of {MAX_VIEWERS} open pages. Close one.")
        else:
            await WebSocketHandler.get(self)

    def check_origin(self, origin: str) -> bool:
        """The guard has checked it already."""
        return True

    def open(self, *_: str, **__: str) -> None:
        assert self.ws_connection is not None and self.ws_connection.stream is not None
        stream = self.ws_connection.stream
        if stream.closed():
            return
        stream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BYTES)
        self.set_nodelay(True)
        news = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, news.set)
        # The page takes its place now, not when the task starts, so that the limit is exact.
        place = ExitStack()
        viewer = place.enter_context(self.parts.broadcaster.viewer(wake))
        self.parts.open_pages[stream] = self.session
        place.callback(self.parts.open_pages.pop, stream)
        self._sender = asyncio.create_task(self._send(viewer, news, stream))
        self._sender.add_done_callback(lambda _: place.close())

    async def _send(self, viewer: Viewer, news: asyncio.Event, stream: IOStream) -> None:
        broadcaster = self.parts.broadcaster
        try:
            while True:
                news.clear()
                messages = broadcaster.take(viewer)
                if not messages:
                    with suppress(asyncio.TimeoutError):
                        await asyncio.wait_for(news.wait(), HEARTBEAT_SECONDS)
                        continue
                    messages = [broadcaster.heartbeat()]
                for message in messages:
                    await asyncio.wait_for(self.write_message(message), STALL_SECONDS)
        except asyncio.TimeoutError:
            stream.close()
        except WebSocketClosedError:
            pass

    def on_message(self, message: str | bytes) -> None:
        self.close(1003, "The dashboard takes no messages here.")

    def on_close(self) -> None:
        if self._sender:
            self._sender.cancel()
