"""systemd's notification protocol. Outside a unit it does nothing."""

import os
import socket
import time
from contextlib import suppress

from edge_emotion.outputs.escaping import printable

ENGINE_BUILD_SECONDS = 900


class Notifier:
    """Tells systemd of readiness and status, and pings its watchdog."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        watched = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        microseconds = os.environ.get("WATCHDOG_USEC", "")
        self._period = int(microseconds) / 4e6 if watched and microseconds.isdecimal() else None
        self._next_ping = 0.0

    def send(self, **fields: object) -> None:
        if self._address:
            text = "".join(f"{name}={printable(str(value))}\n" for name, value in fields.items())
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.settimeout(0.1)
                sender.sendto(text.encode(), self._address)

    def expect_loading(self, backend: str) -> None:
        """TensorRT takes minutes to build an engine for a new model. This holds off the watchdog too."""
        if backend == "tensorrt":
            self.send(EXTEND_TIMEOUT_USEC=ENGINE_BUILD_SECONDS * 10**6)

    def still_alive(self) -> None:
        """Call from the inference loop. A timer would go on pinging for a loop that hangs."""
        if self._period and time.monotonic() >= self._next_ping:
            self._next_ping = time.monotonic() + self._period
            self.send(WATCHDOG=1)
