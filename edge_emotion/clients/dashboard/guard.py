"""Who may read and drive the dashboard."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable
from email.message import Message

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
    def __init__(self, address: str, host: str, token: str | None = None, names: Iterable[str] = ()) -> None:
        """`address` is what `host` resolves to. `names` are more names under which it is reached."""
        self._local, self._names = is_loopback(address), {_name_in(name) for name in names}
        if None in self._names:
            raise SettingsError("--allow-host takes a name alone, such as kiosk.example.org.")
        if token is None and (self._names or not self._local):
            raise SettingsError(
                f"{'--allow-host' if self._local else f'--host {host}'} lets other machines in, so it needs a token."
                f" Make one with {MAKE_TOKEN} and add --token-file token.txt"
            )
        if token is not None and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_CHARACTERS},512}}", token):
            raise SettingsError(
                f"The token file must hold one word of {MIN_TOKEN_CHARACTERS} to 512 ASCII characters, and nothing"
                f" else. Make one with {MAKE_TOKEN}"
            )
        own = socket.gethostname().lower()
        self._names |= {host.lower()} if self._local else {host.lower(), own, f"{own.split('.')[0]}.local"}
        self._token = token and token.encode()
        # What a browser keeps is not the token, and is as good after a restart.
        self._pass = hmac.new(self._token or b"", b"edge-emotion dashboard 1", "sha256").hexdigest()

    def knows_host(self, headers: Message) -> bool:
        """Another site can point its own name at us, but not a bare address. A tunnel may change the port."""
        hosts = headers.get_all("Host", [])
        if len(hosts) != 1 or not (name := _name_in(hosts[0])):
            return False
        return is_loopback(name) or name in self._names or (not self._local and _address(name) is not None)

    @staticmethod
    def same_site(headers: Message, link: bool) -> bool:
        """Whether our own page asks, or no page at all. With `link`, a link from elsewhere may be followed too."""
        host = headers["Host"].lower()
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.get_all("Origin", [])):
            return False
        followed = link and headers["Sec-Fetch-Dest"] == "document"
        return followed or headers["Sec-Fetch-Site"] in (None, "none", "same-origin")

    def is_token(self, given: str) -> bool:
        return not self._token or hmac.compare_digest(given.strip().encode(errors="replace"), self._token)

    def admits(self, headers: Message, port: int) -> bool:
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        kept = re.findall(rf"(?:^|;)\s*edge-emotion-{port}=([0-9a-f]+)", headers.get("Cookie", ""))
        return self.is_token(given if scheme.lower() == "bearer" else "") or any(
            hmac.compare_digest(each, self._pass) for each in kept
        )

    def cookie(self, port: int) -> dict[str, str]:
        """The header that keeps a browser signed in. Browsers do not keep ports apart, so its name does."""
        value = f"edge-emotion-{port}={self._pass}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict"
        return {"Set-Cookie": value} if self._token else {}
