"""Signals for a running `stream`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge_emotion.streaming import Stream


@contextmanager
def obeying_signals(events: "Stream") -> Iterator[None]:
    """Ctrl-C closes the stream. A KeyboardInterrupt would be lost if it came during a finalizer."""
    if not hasattr(signal, "SIGUSR1"):
        yield
        return

    def stop(*_: object) -> None:
        signal.alarm(1)  # Interrupts a write to a reader who has stalled.
        events.close()

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGUSR1, lambda *_: events.pause())
    signal.signal(signal.SIGUSR2, lambda *_: events.resume())
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
