"""The pipeline for a host program that owns its camera and microphone."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from edge_emotion.api.host_clock import HostClock
from edge_emotion.api.responding import responder_for, why_words_are_missing
from edge_emotion.capture.conditioning import check_picture, check_samples
from edge_emotion.capture.packets import check_sample_rate
from edge_emotion.errors import EdgeEmotionError, InputError
from edge_emotion.events import Event, Status
from edge_emotion.perception.echo.reference import AHEAD_SECONDS
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.results import PipelineResult, events_in
from edge_emotion.settings.loading import load_settings

if TYPE_CHECKING:
    from edge_emotion.replies.writing.writer import Writer

MAX_WAITING_EVENTS = 10_000
FRAME_WAIT_SECONDS = 1.1
"""Readings wait this long for the frames that belong to sound which came first."""
WORDS_LEAD_SECONDS = 0.101
"""Words do not wait for a frame, as none may come. Their reading may be made this much before it is due."""
ASYNC_POLL_SECONDS = 0.02
_CLOSED = "This Recognizer is closed. Push before close() or the end of its `with` block, or make a new one."


class Recognizer:
    """Reads the frames and sound that you push, and gives events when you poll. It opens no devices.

        with Recognizer() as recognizer:
            recognizer.push_frame(frame, time.monotonic())
            events = recognizer.poll()

    In asyncio, use `async with`, await the pushes whose names end in `_async`, and take events with `async for`.

    Times are seconds on any one clock; events count from the first. The work is done in the push, which raises
    `InputError` and changes nothing if its input cannot be used. Any thread may call. It starts threads only to
    transcribe, with `words=True`, and for asyncio.

    With `respond=True`, a `Reply` to what is heard, or pushed as text, is among the events. The host speaks it, with
    `synthesize` and `push_playback`. A host that transcribes for itself adds `words=False`. `writer` is
    `Conversation`'s, and the push or the poll waits for it.
    """

    def __init__(
        self, *, config: str | os.PathLike[str] | None = None, writer: "Writer | None" = None, **settings: Any
    ) -> None:
        self._settings = load_settings(config, **settings)
        self._cannot_hear: str | None = None
        """Why speech will get no reply, until that has been told."""
        if self._settings.respond and not self._settings.words and "words" not in settings:
            self._cannot_hear = why_words_are_missing(self._settings)
            self._settings = replace(self._settings, words=self._cannot_hear is None)
        responder = responder_for(self._settings, writer, host_speaks=True)
        self._pipeline: Pipeline | None = Pipeline(self._settings, responder=responder)
        """None once it is closed."""
        self._clock = HostClock()
        self._lock = threading.Lock()
        self._events: deque[Event] = deque(maxlen=MAX_WAITING_EVENTS)
        self._lost = 0
        """How many events were pushed out of that queue since the last poll."""
        self._polled: deque[Event] = deque()
        """The events that `async for` has polled and not yet given."""
        self._frames_are_late = False
        self._worker = ThreadPoolExecutor(1, "Recognizer")
        self._process = os.getpid()

    def push_frame(self, frame: np.ndarray, time: float) -> None:
        """Take a uint8 picture in BGR, BGRA or grey. Its size may change between calls, and it is not kept."""
        check_picture(frame)
        with self._open_pipeline() as pipeline, self._clock.pushing("frame", time) as elapsed:
            self._warn_of_late_frames(pipeline, elapsed)
            self._keep(pipeline.push_frame(frame, elapsed))

    def push_audio(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Take float or integer samples, as (samples,) or (samples, channels). `time` is that of the first."""
        check_samples(samples)
        check_sample_rate(sample_rate)
        with self._open_pipeline() as pipeline, self._clock.pushing("sound", time) as elapsed:
            self._keep(pipeline.push_audio(samples, int(sample_rate), elapsed))
            if self._cannot_hear:
                logging.getLogger("edge_emotion").warning(self._cannot_hear)
                self._keep([Status(pipeline.scheduler.time, "words", "absent", self._cannot_hear)])
                self._cannot_hear = None

    def push_playback(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Take what your program plays, so that it is not heard as a person. It needs the `reply` extra.

        It takes what `push_audio` takes. `time` is when the first sample goes to the loudspeaker. Push it before the
        microphone's sound of that time: block by block, or a whole reply at once.
        """
        check_samples(samples)
        check_sample_rate(sample_rate)
        if len(samples) > AHEAD_SECONDS * sample_rate:
            raise InputError(f"The playback is past the limit of {AHEAD_SECONDS} s. Push it in parts, as it plays.")
        with self._open_pipeline() as pipeline:
            pipeline.push_playback(samples, int(sample_rate), self._clock.of_playback(time))

    def stop_speaking(self) -> None:
        """Say that your program has stopped its playback, so that what it pushed ahead will not be played."""
        with self._locked():
            if self._pipeline and self._pipeline.voice.echo:
                self._pipeline.voice.echo.stop_playback()

    def push_text(self, text: str, time: float, *, id: str | None = None, context: Sequence[str] = ()) -> None:
        """Take what someone said at `time`, from a host that transcribes. `context` is the turns before it.

        It goes to the person `id`; without that to whoever spoke then, to the one face in view, or to a
        person with no box. A text with no words, or in another language, is no evidence.
        """
        with self._open_pipeline() as pipeline:
            with self._clock.pushing("text", time) as elapsed:
                self._keep(pipeline.push_text(text, elapsed, id, context))
            self._advance_for_words(pipeline)

    def poll(self) -> list[Event]:
        """The events since the last poll, oldest first. After `close` it gives the last ones."""
        with self._locked():
            self._collect()
            events = list(self._polled)
            self._polled.clear()
        return events

    def flush(self) -> None:
        """Say that the sound has ended, and wait until its last words are ready to poll. Only `words` needs it."""
        with self._locked():
            if self._pipeline:
                self._flush(self._pipeline)

    def wipe(self) -> None:
        """Forget all that was seen and heard, as a pause does. Everyone leaves."""
        with self._locked():
            if self._pipeline:
                self._keep(self._pipeline.pause())

    def close(self) -> None:
        """Read the last words, let everyone leave, wipe the buffers and free the models.

        Poll once more for the last events, among them the last aggregate in that privacy mode.
        """
        with self._locked():
            pipeline = self._pipeline
            if pipeline is None:
                return
            try:
                self._flush(pipeline)
            finally:
                self._keep(pipeline.close())
                self._pipeline = None
                self._worker.shutdown(wait=False)

    def __enter__(self) -> "Recognizer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # For asyncio

    async def push_frame_async(self, frame: np.ndarray, time: float) -> None:
        """`push_frame` on another thread. Leave the frame unchanged until this returns."""
        await self._on_worker(partial(self.push_frame, frame, time))

    async def push_audio_async(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """`push_audio` on another thread. Leave the samples unchanged until this returns."""
        await self._on_worker(partial(self.push_audio, samples, sample_rate, time))

    async def push_playback_async(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """`push_playback` on another thread. Leave the samples unchanged until this returns."""
        await self._on_worker(partial(self.push_playback, samples, sample_rate, time))

    async def push_text_async(
        self, text: str, time: float, *, id: str | None = None, context: Sequence[str] = ()
    ) -> None:
        """`push_text` on another thread."""
        await self._on_worker(partial(self.push_text, text, time, id=id, context=context))

    async def close_async(self) -> None:
        """`close` on another thread, after the pushes that are under way."""
        if self._pipeline:
            await self._on_worker(self.close)

    async def __aenter__(self) -> "Recognizer":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close_async()

    def __aiter__(self) -> "Recognizer":
        return self

    async def __anext__(self) -> Event:
        """Wait for the next event, until the recognizer is closed. A wait that is cancelled loses no event."""
        import asyncio

        def collect() -> None:
            with self._locked():
                self._collect()

        while not self._polled:
            closed = self._pipeline is None
            await asyncio.to_thread(collect)
            if self._polled:
                break
            if closed:
                raise StopAsyncIteration
            await asyncio.sleep(ASYNC_POLL_SECONDS)
        return self._polled.popleft()

    async def _on_worker(self, work: Callable[[], None]) -> None:
        """There is one worker, so pushes are made in the order of the calls, even those of different tasks."""
        import asyncio

        self._check_process()
        try:
            done = self._worker.submit(work)
        except RuntimeError:  # The worker has been shut down.
            raise InputError(_CLOSED) from None
        await asyncio.wrap_future(done)

    # What the methods above share

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._check_process()
        with self._lock:
            yield

    @contextmanager
    def _open_pipeline(self) -> Iterator[Pipeline]:
        with self._locked():
            if self._pipeline is None:
                raise InputError(_CLOSED)
            yield self._pipeline

    def _check_process(self) -> None:
        """A fork copies no threads. Without the transcriber's, or one that held the lock, a call would hang."""
        if self._process == os.getpid():
            return
        if self._settings.words or self._lock.locked():
            cause = "transcribes" if self._settings.words else "was at work during the fork"
            raise EdgeEmotionError(
                f"A Recognizer that {cause} cannot be used in a forked process. Make it after the fork, or start"
                " the process with multiprocessing's spawn method."
            )
        self._process = os.getpid()
        self._worker = ThreadPoolExecutor(1, "Recognizer")

    def _flush(self, pipeline: Pipeline) -> None:
        self._keep(pipeline.advance(max(pipeline.voice.sound.end, -1.0)))
        self._keep(pipeline.flush())

    def _advance_for_words(self, pipeline: Pipeline) -> None:
        now = max(self._clock.latest(), pipeline.voice.sound.end)
        self._keep(pipeline.advance_for_words(now + WORDS_LEAD_SECONDS))

    def _warn_of_late_frames(self, pipeline: Pipeline, time: float) -> None:
        """A face in a frame that is over `leave_seconds` behind the readings has left as soon as it is seen."""
        lag = pipeline.scheduler.time - time
        late = lag > self._settings.leave_seconds
        if late and not self._frames_are_late:
            message = (
                f"Frames are {lag:.1f} s behind the sound or text, so no face can be read. Give them all times from"
                " one clock, and push them side by side."
            )
            self._keep([Status(pipeline.scheduler.time, "camera", "late", message)])
        elif self._frames_are_late and not late:
            self._keep([Status(pipeline.scheduler.time, "camera", "ok", "Frames are on time again.")])
        self._frames_are_late = late

    def _keep(self, results: Sequence[PipelineResult]) -> None:
        events = events_in(results)
        self._lost += max(len(self._events) + len(events) - MAX_WAITING_EVENTS, 0)
        self._events.extend(events)

    def _collect(self) -> None:
        """Make the readings that need wait no longer, and move all events to `_polled`."""
        if pipeline := self._pipeline:
            if pipeline.voice.sound.end - self._clock.latest("frame") > FRAME_WAIT_SECONDS:
                self._keep(pipeline.advance(pipeline.voice.sound.end))
            self._advance_for_words(pipeline)
        if self._lost:
            message = (
                f"The oldest {self._lost} events were dropped, as only {MAX_WAITING_EVENTS} can wait. Poll more often."
            )
            self._polled.append(Status(self._events[0].time, "scheduler", "overloaded", message, self._lost))
        self._polled.extend(self._events)
        self._events.clear()
        self._lost = 0
