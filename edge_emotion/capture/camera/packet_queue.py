"""Compressed frames on their way from the network to a decoder that may be too slow for them."""

import threading
from collections import deque
from typing import NamedTuple

LATE_SECONDS = 0.25
"""A frame that has waited this long is not shown, and a later key frame is jumped to."""
HOPELESS_SECONDS = 2.0
"""A decoder that is this far behind rests until the next key frame. A shorter backlog, it may work off."""
MAX_PACKETS = 600
"""For a source that sends faster than real time."""


class Packet(NamedTuple):
    """One compressed frame."""

    content: bytes
    is_key: bool
    arrived: float


class PacketQueue:
    """Each frame is decoded from those before it, so frames can be dropped only up to a key frame.

    One thread puts and another takes. Time is an argument.
    """

    def __init__(self) -> None:
        self._packets: deque[Packet] = deque()
        self._changed = threading.Condition()
        self._needs_key = False
        self.ended = False
        self.dropped = 0

    def put(self, packet: Packet) -> None:
        with self._changed:
            backlog = packet.arrived - self._packets[0].arrived if self._packets else 0.0
            if backlog > (LATE_SECONDS if packet.is_key else HOPELESS_SECONDS) or len(self._packets) >= MAX_PACKETS:
                self.dropped += len(self._packets)
                self._packets.clear()
                self._needs_key = True
            if self._needs_key and not packet.is_key:
                self.dropped += 1
                return
            self._needs_key = False
            self._packets.append(packet)
            self._changed.notify()

    def take(self, timeout: float | None = None) -> Packet | None:
        """The oldest packet. None if there is none within the timeout, or none is left after the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._packets or self.ended, timeout)
            return self._packets.popleft() if self._packets else None

    def end(self) -> None:
        with self._changed:
            self.ended = True
            self._changed.notify()

    def clear(self) -> None:
        with self._changed:
            self._packets.clear()
