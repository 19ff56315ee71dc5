"""Tornado's handlers for the files, the sign-in and the orders. Every request passes the guards first."""

import asyncio
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import parse_qs

from tornado.http1connection import HTTP1Connection
from tornado.iostream import IOStream
from tornado.web import HTTPError, RequestHandler, stream_request_body

from edge_emotion.clients.dashboard.broadcaster import Broadcaster
from edge_emotion.clients.dashboard.fleet_view import fleet_body, fleet_folders
from edge_emotion.clients.dashboard.guard import Guard, session_cookie
from edge_emotion.clients.dashboard.local_users import SocketUsers, user_of_peer
from edge_emotion.clients.dashboard.sessions import Sessions
from edge_emotion.clients.dashboard.site import PAGES, File, Site
from edge_emotion.errors import EdgeEmotionError

MAX_BODY_BYTES = 2048
STALL_SECONDS = 10.0
"""A client that sends or takes nothing for this long is cut off."""
OPEN_PATHS = ("/sign-in", "/theme.css", "/sign-in.css", "/icon.svg")
"""What is served to anyone."""
NOT_ALLOWED = "Only the users who could open the daemon's socket may use the dashboard. Join the socket's group."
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
    users: SocketUsers
    """Who is let in if there is no token."""
    site: Site
    broadcaster: Broadcaster
    order: Callable[[str], object]
    """Tells the daemon to `pause` or `resume`."""
    port: int
    log_dir: str | None
    """The folder that the operator named. If it holds the logs of several devices, / shows those."""
    of_service: bool
    """Whether the daemon is the system's service, whose log has a usual place."""
    report_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One report is made at a time, which bounds the memory and leaves threads for the orders."""
    open_pages: dict[IOStream, str | None] = field(default_factory=dict)
    """The WebSocket of each page, and its session."""


class GuardedHandler(RequestHandler):
    """Answers a request itself if it comes from another site, signs in, or may not come in."""

    SUPPORTED_METHODS = ("GET", "HEAD", "POST")

    def initialize(self, parts: Parts) -> None:
        self.parts = parts
        self.path = self.request.path.rstrip("/") or "/"
        self.session: str | None = None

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
        elif guard.sessions:
            self._check_token(guard.sessions, is_page)
        elif self.path not in OPEN_PATHS and self._user() not in self.parts.users:
            self.answer(403, self.parts.site.files["/not-allowed.html"] if is_page else NOT_ALLOWED)
        elif is_page and (is_post or self.path == "/sign-in"):
            self.answer(303, "There is no token to sign in with.", {"Location": "/"})

    def _user(self) -> int | None:
        connection = cast(HTTP1Connection, self.request.connection).stream.socket
        try:
            return user_of_peer(connection.getpeername(), connection.getsockname()) if connection else None
        except OSError:  # It has hung up.
            return None

    def _check_token(self, sessions: Sessions, is_page: bool) -> None:
        self.session = self.parts.guard.session_of(self.request.headers, self.parts.port)
        if is_page and self.request.method == "POST":
            self._sign_in(sessions, self.request.body.decode(errors="replace"))
        elif is_page and "token" in parse_qs(self.request.query):
            self._sign_in(sessions, self.request.query.replace("+", "%2B"))  # A token is pasted into a URL as it is.
        elif self.path in OPEN_PATHS:
            pass
        elif not (self.session or self.parts.guard.has_bearer_token(self.request.headers)):
            self.answer(401, self.parts.site.files["/sign-in"] if is_page else "This needs the token. Sign in at /.")
        elif is_page and self.session:
            self._set_headers(session_cookie(self.parts.port, self.session))

    def _sign_in(self, sessions: Sessions, form: str) -> None:
        if self.parts.guard.is_token(parse_qs(form).get("token", [""])[0]):
            location = "/" if self.path == "/sign-in" else self.path
            cookie = session_cookie(self.parts.port, self.session or sessions.start())
            self.answer(303, "Signed in.", {"Location": location, **cookie})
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

    async def get(self) -> None:
        if self.path == "/" and (fleet := await asyncio.to_thread(fleet_folders, self.parts.log_dir)) is not None:
            async with self.parts.report_lock:
                body = await asyncio.to_thread(fleet_body, fleet, time.time())
            page = self.parts.site.fleet_page.filled("devices", body)
            self.answer(200, page if self.session else page.filled("sign-out", ""))
        elif self.path in self.parts.site.files:
            self.answer(200, self.parts.site.files[self.path])
        else:
            self.answer(404, "There is no such page. The dashboard is at /, and the kiosk view at /kiosk.")

    head = get

    async def post(self) -> None:
        if self.path == "/sign-out":
            self._sign_out()
        elif self.path in ("/pause", "/resume"):
            await self._order(self.path[1:])
        else:
            self.answer(404, "There is no such order. There are /pause and /resume.")

    def _sign_out(self) -> None:
        """End the session, and with it the events to each page that it has open."""
        if self.session and (sessions := self.parts.guard.sessions):
            sessions.end(self.session)
            for stream in [stream for stream, session in self.parts.open_pages.items() if session == self.session]:
                stream.close()
        self.answer(303, "Signed out.", {"Location": "/", **session_cookie(self.parts.port, None)})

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
