"""Events from devices or from a recording, as an iterator."""

import os
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

from edge_emotion.capture.media_file import MediaFile
from edge_emotion.events import Event, Status
from edge_emotion.feeds.live import LiveFeed
from edge_emotion.feeds.pace import Pace
from edge_emotion.feeds.recording import play
from edge_emotion.pipeline import Pipeline
from edge_emotion.settings import Settings, load_settings

DEMO = Path(__file__).with_name("demo.mp4")
DEMO_NOTICE = "This sample is synthetic: a drawn face and machine-made speech. It goes through the real models."


def stream(*, config: str | os.PathLike[str] | None = None, **settings: Any) -> "Stream":
    """Open the camera and the microphone, or `input=FILE`, or `demo=True`. Any setting is a keyword."""
    return Stream(load_settings(config, **settings))


class Stream:
    """Made by `stream()`. Use it in `with` and `for`, or in `async with` and `async for`.

    The work is done as you iterate. Live, a slow reader loses readings, and never gets stale ones.
    """

    def __init__(self, settings: Settings) -> None:
        self._lock = threading.RLock()
        self._closed = False
        pipeline, path = Pipeline(settings), DEMO if settings.demo else settings.input
        self._source = (
            MediaFile(path, picture=settings.camera is not False, sound=settings.mic is not False)
            if path
            else LiveFeed(settings, pipeline)
        )
        self._events = self._run(settings, pipeline)

    def _run(self, settings: Settings, pipeline: Pipeline) -> Generator[Event, None, None]:
        try:
            if isinstance(self._source, LiveFeed):
                yield from self._source
                return
            if settings.demo:
                yield Status(0.0, "input", "synthetic", DEMO_NOTICE)
            yield from play(self._source, pipeline, settings.duration, Pace(pipeline) if settings.realtime else None)
        finally:
            self._source.close()

    def close(self) -> None:
        """Release the devices and end the iteration. Any thread may call this."""
        self._closed = True
        with self._lock:
            # From a signal handler the generator may be running below us; then the next step ends it.
            if not self._events.gi_running:  # type: ignore[attr-defined]
                self._events.close()
                self._source.close()

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Event:
        with self._lock:
            if self._closed:
                self.close()
            return next(self._events)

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
