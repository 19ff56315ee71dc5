"""The child process that decodes one file after another for `isolation.py`."""

import marshal
import os
import select
import socket
from io import BufferedIOBase, BufferedWriter

from PIL import Image

from edge_emotion.capture.files import wire
from edge_emotion.capture.files.decoder import decode
from edge_emotion.capture.files.messages import REMEDY, Refusal
from edge_emotion.errors import InputError
from edge_emotion.privacy.lock import apply_lock

IDLE_SECONDS = 10
"""With nothing to decode for this long, the process ends, so that a host does not keep its memory."""


def main() -> None:
    """Serve the socket that is standard input. Each request comes with the descriptor of an open file."""
    # It holds pictures and sound, and may have been started before its parent locked down, so it always locks itself.
    apply_lock({})
    Image.MAX_IMAGE_PIXELS = None  # We have a limit of our own, and in this process no host relies on Pillow's.
    connection = socket.socket(fileno=0)
    output = BufferedWriter(connection.makefile("wb", 0), wire.BUFFER_BYTES)
    connection.sendall(wire.READY)
    while select.select([connection], [], [], IDLE_SECONDS)[0]:
        request, descriptors, *_ = socket.recv_fds(connection, wire.BUFFER_BYTES, 1)
        if not descriptors:
            return
        _answer(output, descriptors[0], *marshal.loads(request))
        os.close(descriptors[0])
        output.flush()


def _answer(output: BufferedIOBase, descriptor: int, name: str, picture: bool, sound: bool) -> None:
    try:
        for message in decode(descriptor, name, picture, sound):
            wire.write_message(output, message)
    except InputError as error:
        wire.write_message(output, Refusal(str(error)))
    except Exception as error:  # Whatever a file makes a decoder raise costs that file alone.
        wire.write_message(output, Refusal(f"{name} cannot be decoded ({type(error).__name__}: {error}). {REMEDY}"))
