"""Tornado's handlers for the files, the sign-in and the orders. Every request passes the guards first."""

import asyncio
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import parse_qs

from tornado.http1connection import HTTP1Connection
from tornado.web import HTTPError, RequestHandler, stream_request_body

from edge_emotion.clients.dashboard.broadcaster import Broadcaster
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.site import PAGES, File, Site
from edge_emotion.errors import EdgeEmotionError

MAX_BODY_BYTES = 2048
STALL_SECONDS = 10.0
"""A client that sends or takes nothing for this long is cut off."""
OPEN_PATHS = ("/sign-in", "/theme.css", "/sign-in.css", "/icon.svg")
"""What is served without the token."""
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=()",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Parts:
    """What the handlers share."""

    guard: Guard
    site: Site
    broadcaster: Broadcaster
    order: Callable[[str], object]
    """Tells the daemon to `pause` or `resume`."""
    port: int
    log_dir: str | None
    """The event log, if the operator named one. Otherwise the daemon says where it is."""
    of_service: bool
    """Whether the daemon is the system's service, whose log has a usual place."""
    report_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One report is made at a time, which bounds the memory and leaves threads for the orders."""


class GuardedHandler(RequestHandler):
    """Answers a request itself if it comes from another site, signs in, or lacks the token."""

    SUPPORTED_METHODS = ("GET", "HEAD", "POST")

    def initialize(self, parts: Parts) -> None:
        self.parts = parts
        self.path = self.request.path.rstrip("/") or "/"

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        guard = self.parts.guard
        headers = self.request.headers
        is_page = self.path in PAGES
        is_post = self.request.method == "POST"
        if not guard.knows_host(headers):
            self.answer(403, "This is not a name of the dashboard. Use its address, or start it with --allow-host.")
        elif not guard.same_site(headers, allow_link=is_page and not is_post):
            self.answer(403, "Other sites may not use the dashboard.")
        elif is_page and is_post:
            self._sign_in(self.request.body.decode(errors="replace"))
        elif is_page and "token" in parse_qs(self.request.query):
            self._sign_in(self.request.query.replace("+", "%2B"))  # A token is pasted into a URL as it is.
        elif self.path in OPEN_PATHS:
            pass
        elif not guard.admits(headers, self.parts.port):
            self.answer(401, self.parts.site.files["/sign-in"] if is_page else "This needs the token. Sign in at /.")
        elif is_page:
            self._set_headers(guard.cookie(self.parts.port))

    def _sign_in(self, form: str) -> None:
        if self.parts.guard.is_token(parse_qs(form).get("token", [""])[0]):
            location = "/" if self.path == "/sign-in" else self.path
            self.answer(303, "Signed in.", {"Location": location, **self.parts.guard.cookie(self.parts.port)})
        else:
            page = self.parts.site.files["/sign-in"]
            self.answer(401, page.filled("refusal", '<p role="alert">That is not the token. Try again.</p>'))

    def answer(self, code: int, body: File | str, headers: Mapping[str, str] | None = None) -> None:
        """Send the whole response, and hang up when the client has taken it or has stalled."""
        file = File(f"{body}\n".encode(errors="replace")) if isinstance(body, str) else body
        self.set_status(code)
        self._set_headers({"Content-Type": f"{file.type}; charset=utf-8", "Connection": "close", **(headers or {})})
        if code == 401:
            self.set_header("WWW-Authenticate", "Bearer")
        connection = cast(HTTP1Connection, self.request.connection)
        deadline = asyncio.get_running_loop().call_later(STALL_SECONDS, connection.close)
        sent = self.finish(file.content)
        sent.add_done_callback(lambda _: deadline.cancel())
        sent.add_done_callback(lambda _: connection.close())

    def _set_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        """Nothing is cached."""

    def write_error(self, status_code: int, **_: Any) -> None:
        self.answer(status_code, "The dashboard does not take that request.")

    def log_exception(self, _kind: Any, error: BaseException | None, _traceback: Any) -> None:
        """Print a fault of ours without the URL, which may hold the token."""
        if not isinstance(error, HTTPError):
            traceback.print_exception(error)


class SiteHandler(GuardedHandler):
    """Serves the files, and takes the orders."""

    def get(self) -> None:
        if self.path in self.parts.site.files:
            self.answer(200, self.parts.site.files[self.path])
        else:
            self.answer(404, "There is no such page. The dashboard is at /, and the kiosk view at /kiosk.")

    head = get

    async def post(self) -> None:
        if self.path == "/sign-out":
            self.answer(303, "Signed out.", {"Location": "/", **self.parts.guard.expired_cookie(self.parts.port)})
        elif self.path in ("/pause", "/resume"):
            await self._order(self.path[1:])
        else:
            self.answer(404, "There is no such order. There are /pause and /resume.")

    async def _order(self, command: str) -> None:
        try:
            await asyncio.to_thread(self.parts.order, command)
        except EdgeEmotionError as error:
            self.answer(502, str(error))
        else:
            self.answer(200, "Done.")


@stream_request_body
class OversizedHandler(GuardedHandler):
    """Refuses a request before its body is read."""

    def prepare(self) -> None:
        self.answer(413, f"A request is limited to {MAX_BODY_BYTES} bytes.")

    def data_received(self, chunk: bytes) -> None:
        """The body is dropped."""
