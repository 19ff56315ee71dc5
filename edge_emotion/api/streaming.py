"""Events from devices or from a recording, as an iterator."""

import inspect
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from edge_emotion.api.responding import for_responding, responder_for
from edge_emotion.errors import EdgeEmotionError, InputError
from edge_emotion.events import Event, Reading, Reply
from edge_emotion.pipeline.faces import Viewfinder
from edge_emotion.pipeline.loop import Loop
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
    settings: Settings,
    own_process: bool = False,
    require_input: bool = True,
    writer: "Writer | None" = None,
    viewfinder: Viewfinder | None = None,
) -> Loop:
    """A `Loop`, which answers aloud if the settings say so."""
    return Loop(for_responding(settings), own_process, require_input, partial(responder_for, writer=writer), viewfinder)


class Stream:
    """Made by `stream()`. Use it in `with` and `for`, in `async with` and `async for`, or with `on` and `run`.

    The work is done as you iterate. Live, a slow reader loses readings, and never gets stale ones.
    Any thread, or a signal handler, may call `pause`, `resume`, `stop_speaking` and `close`.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._events: deque[Event] = deque()
        self._commands: deque[Callable[[], list[Event]]] = deque()
        self._callbacks: tuple[tuple[type, Callable[[Any], object]], ...] = ()
        self._lock = threading.RLock()
        self._working = False
        self._stepped_at = 0.0
        self._reader_got_event = False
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
        """Call the callbacks until the stream ends or is closed, or one of them raises. Then release the devices.

        At Ctrl-C, the callbacks still get the last events before the `KeyboardInterrupt` is raised.
        """
        with self:
            try:
                deque(self, maxlen=0)
            except KeyboardInterrupt:
                self.close()
                deque(self, maxlen=0)
                raise

    def pause(self) -> None:
        """Close the devices and wipe the buffers. Everyone leaves, and iteration waits until `resume`."""
        self._submit(self._loop.pause)

    def resume(self) -> None:
        self._submit(self._loop.resume)

    def stop_speaking(self) -> None:
        """Stop the reply that is being spoken, if any. It goes on listening, and remembers the conversation."""
        self._submit(self._loop.stop_speaking)

    def close(self) -> None:
        """Release the devices. Iteration gives the last events, such as visits and the last aggregate, and ends."""
        if self._process == os.getpid():  # After a fork, the devices are still the parent's.
            self._submit(self._close_loop)

    def _close_loop(self) -> list[Event]:
        self._remove_readings()
        return self._loop.close()

    def _check_process(self) -> None:
        if self._process != os.getpid():
            raise EdgeEmotionError(
                "A stream cannot be used in a forked process, which has none of its threads. Open it after the fork."
            )

    def _submit(self, command: Callable[[], list[Event]]) -> None:
        self._check_process()
        self._commands.append(command)
        # The lock is not fair, so a thread that iterates may keep it. That thread then runs the command.
        while self._commands:
            if self._lock.acquire(timeout=0.01):
                try:
                    return self._work(step=False)
                finally:
                    self._lock.release()

    def _work(self, step: bool) -> None:
        if self._working:
            return  # A signal handler, above our own work. That work will run the command.
        self._working = True
        try:
            if step and not self._commands:
                self._events += self._loop.step()
                self._stepped_at = time.monotonic()
                self._reader_got_event = False
            while self._commands:
                self._events += self._commands[0]()
                self._commands.popleft()
        except BaseException:
            self._events += self._close_loop()
            raise
        finally:
            self._working = False

    def __iter__(self) -> "Stream":
        return self

    def _step(self) -> bool:
        """Whether there are events, or may be more."""
        self._check_process()
        with self._lock:
            self._drop_stale_readings()
            if not (self._events or self._loop.ended):
                self._work(step=True)
            # In this order, as a signal handler may close the stream, and add its last events, between the two.
            return not self._loop.ended or bool(self._events)

    def _drop_stale_readings(self) -> None:
        """If the reader was slow over an event, go on from the present. Only readings are lost."""
        paced = self._loop.settings.live or self._loop.settings.realtime
        if not (paced and self._reader_got_event and time.monotonic() - self._stepped_at > STALE_SECONDS):
            return
        self._loop.catch_up(self._remove_readings())

    def _remove_readings(self) -> int:
        """Remove the readings that wait for the reader, and count them."""
        readings = [event for event in list(self._events) if isinstance(event, Reading)]
        for reading in readings:
            with suppress(ValueError):  # The reader's thread has just taken it.
                self._events.remove(reading)
        return len(readings)

    def _take(self) -> Event | None:
        try:
            event = self._events.popleft()
        except IndexError:
            return None
        self._reader_got_event = True
        for kind, callback in self._callbacks:
            if isinstance(event, kind):
                callback(event)
        return event

    def __next__(self) -> Event:
        while self._step():
            if event := self._take():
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

        while await asyncio.to_thread(self._step):
            if event := self._take():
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
