"""Who may read and drive the dashboard."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable

from tornado.httputil import HTTPHeaders

from edge_emotion.clients.dashboard.local_users import TCP_TABLES
from edge_emotion.clients.dashboard.sessions import Sessions
from edge_emotion.errors import SettingsError

MIN_TOKEN_CHARACTERS = 16
COOKIE_SECONDS = 400 * 86400
"""The most that browsers allow. Each visit renews it."""
MAKE_TOKEN = "(umask 077; python3 -c 'import secrets; print(secrets.token_urlsafe())' > token.txt)"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]) if match else None


class Guard:
    """Checks a request's Host, its origin and its token."""

    def __init__(self, address: str, host: str, token: str | None = None, names: Iterable[str] = ()) -> None:
        """`address` is what `host` resolves to. `names` are more names under which it is reached."""
        self._local = is_loopback(address)
        self._names = {_name_in(name) for name in names}
        if None in self._names:
            raise SettingsError("--allow-host takes a name alone, such as kiosk.example.org.")
        if token is None and (self._names or not self._local):
            raise SettingsError(
                f"{'--allow-host' if self._local else f'--host {host}'} lets other machines in, so it needs a token."
                f" Make one with {MAKE_TOKEN} and add --token-file token.txt"
            )
        if token is None and not TCP_TABLES[0].exists():
            raise SettingsError(
                f"This system has no {TCP_TABLES[0]} to tell which user connects, so the dashboard needs a token."
                f" Make one with {MAKE_TOKEN} and add --token-file token.txt"
            )
        if token is not None and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_CHARACTERS},512}}", token):
            raise SettingsError(
                f"The token file must hold one word of {MIN_TOKEN_CHARACTERS} to 512 ASCII characters, and nothing"
                f" else. Make one with {MAKE_TOKEN}"
            )
        own = socket.gethostname().lower()
        self._names |= {host.lower()} if self._local else {host.lower(), own, f"{own.split('.')[0]}.local"}
        self._token = (token or "").encode()
        self.sessions = Sessions(token) if token else None
        """None with no token. The user at the other end of the connection then decides."""

    def knows_host(self, headers: HTTPHeaders) -> bool:
        """Whether Host is one of our names, which stops DNS rebinding.

        Another site can point its own name at us, but not a bare address. The port is ignored: a tunnel may change it.
        """
        hosts = headers.get_list("Host")
        if len(hosts) != 1 or not (name := _name_in(hosts[0])):
            return False
        return is_loopback(name) or name in self._names or (not self._local and _address(name) is not None)

    @staticmethod
    def same_site(headers: HTTPHeaders, allow_link: bool) -> bool:
        """Whether our own page asks, or no page at all. With `allow_link`, a link from elsewhere may be followed."""
        host = headers["Host"].lower()
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.get_list("Origin")):
            return False
        followed = allow_link and headers.get("Sec-Fetch-Dest") == "document"
        return followed or headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")

    def is_token(self, given: str) -> bool:
        return bool(self._token) and hmac.compare_digest(given.strip().encode(errors="replace"), self._token)

    def has_bearer_token(self, headers: HTTPHeaders) -> bool:
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.is_token(given)

    def session_of(self, headers: HTTPHeaders, port: int) -> str | None:
        """The open session that the request's cookie names."""
        named = re.findall(rf"(?:^|;)\s*edge-emotion-{port}=([0-9a-f]+)", headers.get("Cookie", ""))
        return next((each for each in named if self.sessions and self.sessions.use(each)), None)


def session_cookie(port: int, session: str | None) -> dict[str, str]:
    """The header that keeps a browser signed in, or with no session clears its cookie.

    Browsers do not keep ports apart, so the cookie's name does.
    """
    value = f"{session}; Max-Age={COOKIE_SECONDS}" if session else "; Max-Age=0"
    return {"Set-Cookie": f"edge-emotion-{port}={value}; Path=/; HttpOnly; SameSite=Strict"}
