"""The sending half of a WebSocket (RFC 6455).

Server-sent events would be simpler, but a browser allows six of them to a site, and then loads nothing more from it.
"""

import base64
import hashlib
import select
import socket
import struct

from edge_emotion.clients.dashboard.broadcaster import Viewer

HEARTBEAT_SECONDS = 2.0
KERNEL_BYTES = 65536
"""Left to grow, the kernel's buffer would hold minutes of old readings for a page that has stalled."""
_PROTOCOL_ID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_TEXT, _CLOSE = 0x81, 0x88


def accept_key(key: str) -> str:
    return base64.b64encode(hashlib.sha1((key + _PROTOCOL_ID).encode(), usedforsecurity=False).digest()).decode()


def frame(message: bytes, kind: int = _TEXT) -> bytes:
    size = len(message)
    if size < 126:
        return struct.pack("!BB", kind, size) + message
    return (struct.pack("!BBH", kind, 126, size) if size < 2**16 else struct.pack("!BBQ", kind, 127, size)) + message


def feed(connection: socket.socket, viewer: Viewer) -> None:
    """Until the page says anything, as all that it ever says is goodbye."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BYTES)
    heard = select.poll()
    heard.register(connection, select.POLLIN)
    while not heard.poll(0):
        connection.sendall(b"".join(map(frame, viewer.take(HEARTBEAT_SECONDS))))
    connection.recv(KERNEL_BYTES)
    connection.sendall(frame(b"", _CLOSE))
