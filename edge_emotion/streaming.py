"""Events from devices or from a recording, as an iterator."""

import os
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from edge_emotion.configuration import load_settings
from edge_emotion.events import Event
from edge_emotion.feeds.loop import Loop


def stream(*, config: str | os.PathLike[str] | None = None, **settings: Any) -> "Stream":
    """Open the camera and the microphone, or `input=FILE`, or `demo=True`. Any setting is a keyword.

    It never locks the program down; `lock_down()` does that.
    """
    return Stream(Loop(load_settings(config, **settings)))


class Stream:
    """Made by `stream()`. Use it in `with` and `for`, or in `async with` and `async for`.

    The work is done as you iterate. Live, a slow reader loses readings, and never gets stale ones.
    Any thread, or a signal handler, may call `pause`, `resume` and `close`.
    """

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._events: deque[Event] = deque()
        self._orders: deque[Callable[[], list[Event]]] = deque()
        self._turn = threading.RLock()
        self._working = self._closed = False

    def pause(self) -> None:
        """Close the devices and wipe the buffers. Everyone leaves, and iteration waits until `resume`."""
        self._order(self._loop.pause)

    def resume(self) -> None:
        self._order(self._loop.resume)

    def close(self) -> None:
        """Release the devices and end the iteration."""
        self._closed = True
        self._order(self._loop.close)

    def _order(self, order: Callable[[], list[Event]]) -> None:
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

    def __next__(self) -> Event:
        while not self._closed:
            with self._turn:
                if self._events:
                    return self._events.popleft()
                if self._loop.ended:
                    break
                self._work(step=True)
        raise StopIteration

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __aiter__(self) -> "Stream":
        return self

    async def __anext__(self) -> Event:
        import asyncio

        event = await asyncio.to_thread(next, self, None)
        if event is None:
            raise StopAsyncIteration
        return event

    async def __aenter__(self) -> "Stream":
        return self

    async def __aexit__(self, *_: object) -> None:
        import asyncio

        await asyncio.to_thread(self.close)
