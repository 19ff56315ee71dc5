"""Carries the decoder's messages from its process to ours."""

import marshal
from io import BufferedIOBase
from typing import Any, get_args

from edge_emotion.capture.files.messages import Message, RawPicture, RawSound

READY = b"ready\n"
"""What the decoder's process writes once it has started."""
BUFFER_BYTES = 1 << 16
_KINDS = {kind.__name__: kind for kind in get_args(Message)}
_LENGTH_BYTES = 4


def write_message(stream: BufferedIOBase, message: Message) -> None:
    """Write the fields, and then each plane as it lies in memory."""
    fields: list[Any] = list(message)
    planes = [memoryview(plane) for plane in fields.pop(0)] if isinstance(message, RawPicture | RawSound) else []
    head = marshal.dumps((type(message).__name__, fields, [plane.nbytes for plane in planes]))
    stream.write(len(head).to_bytes(_LENGTH_BYTES, "big") + head)
    for plane in planes:
        stream.write(plane)


def read_message(stream: BufferedIOBase) -> Message:
    """Raises `EOFError` if the other process has ended."""
    length = int.from_bytes(_read_exactly(stream, _LENGTH_BYTES), "big")
    kind, fields, sizes = marshal.loads(_read_exactly(stream, length))
    planes = [_read_exactly(stream, size) for size in sizes]
    return _KINDS[kind](planes, *fields) if planes else _KINDS[kind](*fields)


def _read_exactly(stream: BufferedIOBase, count: int) -> bytearray:
    data = bytearray(count)
    if stream.readinto(data) != count:
        raise EOFError
    return data
