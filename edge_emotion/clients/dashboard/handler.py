"""One HTTP request: the guards first, then a file, the events or an order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qs

from edge_emotion.clients.dashboard import websocket
from edge_emotion.clients.dashboard.broadcaster import Broadcaster
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.site import PAGES, File
from edge_emotion.errors import EdgeEmotionError

MAX_VIEWERS, MAX_BODY_BYTES = 64, 2048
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
    guard: Guard
    site: Mapping[str, File]
    broadcaster: Broadcaster
    order: Callable[[str], object]
    """Tells the daemon to `pause` or `resume`."""


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, timeout = "HTTP/1.1", True, 10

    def __init__(self, parts: Parts, *arguments: Any) -> None:
        self._parts, self._port = parts, arguments[0].getsockname()[1]
        super().__init__(*arguments)

    def do_GET(self) -> None:
        guard, (path, _, query) = self._parts.guard, self.path.partition("?")
        path = path if path in self._parts.site else path.rstrip("/")
        if not self._is_ours(link=path in PAGES):
            return
        if path in PAGES and "token" in parse_qs(query):
            self._sign_in(path, query.replace("+", "%2B"))
        elif path not in OPEN_PATHS and not self._is_admitted(path):
            return
        elif path == "/events":
            self._send_events()
        elif path in self._parts.site:
            signed_in = path in PAGES and path not in OPEN_PATHS
            self._answer(200, self._parts.site[path], guard.cookie(self._port) if signed_in else {})
        else:
            self._answer(404, "There is no such page. The dashboard is at /, and the kiosk view at /kiosk.")

    do_HEAD = do_GET

    def do_POST(self) -> None:
        path, size = self.path.partition("?")[0], self.headers.get("Content-Length", "0")
        if not (size.isdecimal() and len(size) < 10 and int(size) <= MAX_BODY_BYTES):
            self._answer(413, f"A request is limited to {MAX_BODY_BYTES} bytes.")
            return
        body = self.rfile.read(int(size)).decode(errors="replace")
        if not self._is_ours(link=False):
            return
        if path in PAGES:
            self._sign_in(path, body)
        elif self._is_admitted(path):
            self._pass_on(path)

    def _is_ours(self, link: bool) -> bool:
        if not self._parts.guard.knows_host(self.headers):
            self._answer(403, "This is not a name of the dashboard. Use its address, or start it with --allow-host.")
        elif not self._parts.guard.same_site(self.headers, link):
            self._answer(403, "Other sites may not use the dashboard.")
        else:
            return True
        return False

    def _is_admitted(self, path: str) -> bool:
        if self._parts.guard.admits(self.headers, self._port):
            return True
        self._answer(401, self._parts.site["/sign-in"] if path in PAGES else "This needs the token. Sign in at /.")
        return False

    def _sign_in(self, path: str, form: str) -> None:
        if self._parts.guard.is_token(parse_qs(form).get("token", [""])[0]):
            onward = {"Location": "/" if path == "/sign-in" else path}
            self._answer(303, "Signed in.", onward | self._parts.guard.cookie(self._port))
        else:
            self._answer(401, File(self._parts.site["/sign-in"].content.replace(b" hidden>", b">"), "text/html"))

    def _pass_on(self, path: str) -> None:
        if path not in ("/pause", "/resume"):
            self._answer(404, "There is no such order. There are /pause and /resume.")
            return
        try:
            self._parts.order(path[1:])
        except EdgeEmotionError as error:
            self._answer(502, str(error))
        else:
            self._answer(200, "Done.")

    def _send_events(self) -> None:
        key = self.headers["Sec-WebSocket-Key"]
        if not key or self.headers["Sec-WebSocket-Version"] != "13":
            self._answer(426, "This is the page's WebSocket.", {"Upgrade": "websocket", "Sec-WebSocket-Version": "13"})
        elif self._parts.broadcaster.viewers >= MAX_VIEWERS:
            self._answer(503, f"The dashboard has its limit of {MAX_VIEWERS} open pages. Close one.")
        else:
            upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"}
            self._begin(101, upgrade | {"Sec-WebSocket-Accept": websocket.accept_key(key)})
            with self._parts.broadcaster.viewer() as viewer:
                websocket.feed(self.connection, viewer)

    def _answer(self, code: int, body: File | str, more: Mapping[str, str] | None = None) -> None:
        file = File(f"{body}\n".encode(errors="replace")) if isinstance(body, str) else body
        about = {"Content-Type": f"{file.type}; charset=utf-8", "Content-Length": str(len(file.content))}
        about |= {"WWW-Authenticate": "Bearer"} if code == 401 else {}
        self._begin(code, {**HEADERS, **about, "Connection": "close", **(more or {})})
        if self.command != "HEAD":
            self.wfile.write(file.content)

    def _begin(self, code: int, headers: Mapping[str, str]) -> None:
        """Nothing is logged, as a URL may hold the token."""
        self.send_response_only(code)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = True

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._answer(405 if code == 501 else code, "The dashboard does not take that request.")

    def log_message(self, *_: Any) -> None:
        pass
