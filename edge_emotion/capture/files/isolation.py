"""Decodes files in a child process, so that a decoder's crash costs one file and not the program.

Starting a process takes longer than reading a small picture, so one is kept for the next file. Each thread that
reads a file has a process to itself. The child is a fresh interpreter, as a fork is not safe in a host with threads.
"""

import atexit
import io
import marshal
import os
import signal
import socket
import struct
import subprocess
import sys
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress

from edge_emotion.capture.files import wire
from edge_emotion.capture.files.messages import REMEDY, End, Message, Refusal
from edge_emotion.errors import InputError

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from edge_emotion.capture.files.decoder_process import main; main()"
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_SOCKET_BUFFER_BYTES = 1 << 22
"""Room for a frame of HD video, so that the child decodes the next meanwhile. The kernel may grant less."""


class _CannotStart(Exception):
    """This host cannot start the decoder's process."""


class _DecoderProcess:
    """One child process, and the socket to it."""

    def __init__(self) -> None:
        """Start the process, without waiting until it is ready."""
        # In a frozen or embedded program, `sys.executable` is that program, and no interpreter.
        if not os.path.basename(sys.executable or "").lower().startswith("python"):
            raise _CannotStart
        try:
            self._connection, theirs = socket.socketpair()
            with theirs:
                theirs.setblocking(True)  # The host may have set a default timeout.
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BUFFER_BYTES)
                self._child = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={**os.environ, **_ENVIRONMENT},
                    start_new_session=True,  # Ctrl-C is the host's to handle.
                )
        except OSError as error:
            raise _CannotStart from error
        self._connection.setblocking(True)
        self._input = io.BufferedReader(self._connection.makefile("rb", 0), wire.BUFFER_BYTES)
        self._is_ready = False

    def begin(self, descriptor: int, request: bytes) -> Message:
        """Hand over an open file, and return the first message about it."""
        if not self._is_ready and self._input.read(len(wire.READY)) != wire.READY:
            raise _CannotStart
        self._is_ready = True
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", descriptor))
        self._connection.sendmsg([request], [rights], getattr(socket, "MSG_NOSIGNAL", 0))
        return self.read()

    def read(self) -> Message:
        return wire.read_message(self._input)

    def stop(self) -> int:
        """End the process, and return its exit status."""
        self._child.kill()
        self._input.close()
        self._connection.close()
        return self._child.wait()


_idle: dict[int, list[_DecoderProcess]] = defaultdict(list)
"""By the id of the process that started them, so that a forked host does not use its parent's."""


def start_decoder() -> None:
    """Start a decoder's process ahead of the first file, so that it loads while the models do."""
    if not _idle[os.getpid()]:
        with suppress(_CannotStart):
            _idle[os.getpid()].append(_DecoderProcess())


@atexit.register
def stop_decoders() -> None:
    """End the processes that wait for a file."""
    while process := _take_idle():
        process.stop()


def _take_idle() -> _DecoderProcess | None:
    try:
        return _idle[os.getpid()].pop()
    except IndexError:
        return None


def decode_isolated(descriptor: int, name: str, picture: bool, sound: bool) -> Generator[Message, None, None]:
    """As `decoder.decode`, but a crash raises an `InputError` that names the file.

    A host that cannot start a Python process decodes the file itself, without that protection.
    """
    try:
        process, message = _begin(descriptor, name, marshal.dumps((name, picture, sound)))
    except _CannotStart:
        from edge_emotion.capture.files.decoder import decode

        yield from decode(descriptor, name, picture, sound)
        return
    try:
        while not isinstance(message, End | Refusal):
            yield message
            message = process.read()
    except (EOFError, ConnectionError):
        raise _crash_error(name, process.stop()) from None
    except BaseException:
        process.stop()  # It is in the middle of a file that nobody will read.
        raise
    _idle[os.getpid()].append(process)
    if isinstance(message, Refusal):
        raise InputError(message.message)
    yield message


def _begin(descriptor: int, name: str, request: bytes) -> tuple[_DecoderProcess, Message]:
    """Only the end of a fresh process is blamed on the file. One that has waited may have ended for want of work."""
    while True:
        waiting = _take_idle()
        process = waiting or _DecoderProcess()
        try:
            return process, process.begin(descriptor, request)
        except (EOFError, ConnectionError):
            status = process.stop()
            if not waiting:
                raise _crash_error(name, status) from None
        except BaseException:
            process.stop()
            raise


def _crash_error(name: str, status: int) -> InputError:
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return InputError(f"{name} made the decoder crash ({cause}). {REMEDY}")
