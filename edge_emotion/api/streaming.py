"""Events from devices or from a recording, as an iterator."""

import inspect
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from edge_emotion.errors import EdgeEmotionError, InputError, SettingsError
from edge_emotion.events import Event, Reading
from edge_emotion.pipeline.loop import Loop
from edge_emotion.replies.result import Reply
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings

if TYPE_CHECKING:
    from edge_emotion.replies.writing.writer import Writer

E = TypeVar("E", bound=Event | Reply)
KINDS = (*get_args(Event), Reply)
STALE_SECONDS = 0.1
"""Live, a reading that has waited this long for its reader is dropped: a newer one is due."""


def stream(
    *, config: str | os.PathLike[str] | None = None, writer: "Writer | None" = None, **settings: Any
) -> "Stream":
    """Open the camera and the microphone, or `input=FILE`, or `demo=True`. Any setting is a keyword.

    With `respond=True` it answers aloud, and each `Reply` is among the events. `writer` is `Conversation`'s.
    It never locks the program down; `lock_down()` does that.
    """
    return Stream(open_loop(load_settings(config, **settings), writer=writer))


def open_loop(
    settings: Settings, own_process: bool = False, patient: bool = False, writer: "Writer | None" = None
) -> Loop:
    """A `Loop`, which answers aloud if the settings say so. Only then is anything for replies imported."""
    if not settings.respond:
        if writer is not None:
            raise SettingsError("writer is for replies. Add respond=True.")
        return Loop(settings, own_process, patient)
    from edge_emotion.api.responding import RespondingLoop, for_responding

    return RespondingLoop(for_responding(settings), own_process, patient, writer)


class Stream:
    """Made by `stream()`. Use it in `with` and `for`, in `async with` and `async for`, or with `on` and `run`.

    The work is done as you iterate. Live, a slow reader loses readings, and never gets stale ones.
    Any thread, or a signal handler, may call `pause`, `resume` and `close`.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._events: deque[Event] = deque()
        self._orders: deque[Callable[[], list[Event]]] = deque()
        self._callbacks: tuple[tuple[type, Callable[[Any], object]], ...] = ()
        self._turn = threading.RLock()
        self._working = False
        self._closed = False
        self._stepped_at = 0.0
        self._handed_out = False
        """Whether the reader has been given an event since the last step."""
        self._process = os.getpid()
        weakref.finalize(self, _close_dropped, loop, self._process).atexit = False

    def on(self, kind: type[E], callback: Callable[[E], object]) -> None:
        """Call `callback` with each event of this kind, such as `Change`, on the thread that runs or iterates."""
        if kind not in KINDS:
            names = ", ".join(each.__name__ for each in KINDS)
            raise InputError(f"{kind!r} is no kind of event. Give one of these classes of edge_emotion: {names}.")
        if not callable(callback) or inspect.iscoroutinefunction(callback):
            raise InputError(f"{callback!r} cannot be a callback. Give a plain function, or use `async for`.")
        self._callbacks += ((kind, callback),)

    def run(self) -> None:
        """Call the callbacks until the stream ends or is closed, or one of them raises. Then release the devices."""
        with self:
            for _ in self:
                pass

    def pause(self) -> None:
        """Close the devices and wipe the buffers. Everyone leaves, and iteration waits until `resume`."""
        self._order(self._loop.pause)

    def resume(self) -> None:
        self._order(self._loop.resume)

    def close(self) -> None:
        """Release the devices and end the iteration."""
        self._closed = True
        if self._process == os.getpid():  # After a fork, the devices are still the parent's.
            self._order(self._loop.close)

    def _check_process(self) -> None:
        if self._process != os.getpid():
            raise EdgeEmotionError(
                "A stream cannot be used in a forked process, which has none of its threads. Open it after the fork."
            )

    def _order(self, order: Callable[[], list[Event]]) -> None:
        self._check_process()
        self._orders.append(order)
        # The lock is not fair, so a thread that iterates may keep it. That thread then carries the order out.
        while self._orders:
            if self._turn.acquire(timeout=0.01):
                try:
                    return self._work(step=False)
                finally:
                    self._turn.release()

    def _work(self, step: bool) -> None:
        if self._working:
            return  # A signal handler, above our own work. That work will see to the order.
        self._working = True
        try:
            if step and not self._orders:
                self._events += self._loop.step()
                self._stepped_at = time.monotonic()
                self._handed_out = False
            while self._orders:
                self._events += self._orders[0]()
                self._orders.popleft()
        except BaseException:
            self._loop.close()
            raise
        finally:
            self._working = False

    def __iter__(self) -> "Stream":
        return self

    def _step(self) -> bool:
        """Whether there are events, or may be more."""
        self._check_process()
        with self._turn:
            self._drop_stale_readings()
            if not (self._events or self._loop.ended):
                self._work(step=True)
            return bool(self._events) or not self._loop.ended

    def _drop_stale_readings(self) -> None:
        """If the reader was slow over an event, go on from the present. Only readings are lost."""
        paced = self._loop.settings.live or self._loop.settings.realtime
        if not (paced and self._handed_out and time.monotonic() - self._stepped_at > STALE_SECONDS):
            return
        stale = [event for event in list(self._events) if isinstance(event, Reading)]
        for reading in stale:
            self._events.remove(reading)
        self._loop.catch_up(len(stale))

    def _take(self) -> Event | None:
        try:
            event = self._events.popleft()
        except IndexError:
            return None
        self._handed_out = True
        for kind, callback in self._callbacks:
            if isinstance(event, kind):
                callback(event)
        return event

    def __next__(self) -> Event:
        while not self._closed and self._step():
            if not self._closed and (event := self._take()):
                return event
        raise StopIteration

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __aiter__(self) -> "Stream":
        return self

    async def __anext__(self) -> Event:
        """Only the steps are made on another thread, so a wait that is cancelled loses no event."""
        import asyncio

        while not self._closed and await asyncio.to_thread(self._step):
            if not self._closed and (event := self._take()):
                return event
        raise StopAsyncIteration

    async def __aenter__(self) -> "Stream":
        return self

    async def __aexit__(self, *_: object) -> None:
        import asyncio

        await asyncio.to_thread(self.close)


def _close_dropped(loop: Loop, owner: int) -> None:
    """Release the devices of a stream that was dropped without `close`."""
    if os.getpid() == owner:
        # The garbage collector may call this on a device's own thread, which is stopped but cannot wait for itself.
        with suppress(RuntimeError):
            loop.close()
