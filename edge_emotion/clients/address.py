"""HOST:PORT, as people type it."""

from typing import NamedTuple
from urllib.parse import urlsplit

from edge_emotion.errors import SettingsError

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


class Address(NamedTuple):
    """A host and a port, which print as a URL has them."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(text: str, default_port: int) -> Address:
    if "@" in text:  # Not echoed, as it holds a password.
        raise SettingsError("An address takes no user or password. Use --username and --password-file.")
    try:
        parts = urlsplit(f"//{text.strip()}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        if host.isprintable() and host.split() == [host] and port != 0 and not parts.path.strip("/") + parts.query:
            return Address(host, port or default_port)
    except ValueError:
        pass
    raise SettingsError(
        f"{text!r} is no address. Write HOST:PORT, as in 192.0.2.7:{default_port} or [::1]:{default_port}."
    )
