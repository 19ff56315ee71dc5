"""The pipeline for a host program that owns its camera and microphone."""

import math
import numbers
import os
import threading
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from edge_emotion.capture.conditioning import check_picture, check_samples
from edge_emotion.capture.packets import check_sample_rate
from edge_emotion.errors import InputError
from edge_emotion.events import Event, Status
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings.loading import load_settings

MAX_WAITING_EVENTS = 10_000
FRAME_PATIENCE_SECONDS = 1.0
"""Readings wait this long for the frames that belong to sound which came first."""


class Recognizer:
    """Push frames and sound with their times, and poll for events. It opens no devices.

    It starts no threads, unless `words=True` asks it to transcribe.
    Times are seconds on any one clock; events count from the first. The work is done in the push,
    which raises `InputError` and changes nothing if its input cannot be used. Any thread may call.
    """

    def __init__(self, *, config: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        chosen = load_settings(config, **settings)
        self._pipeline = Pipeline(chosen)
        self._lock = threading.Lock()
        self._events: deque[Event] = deque(maxlen=MAX_WAITING_EVENTS)
        self._unpolled = 0
        self._origin: float | None = None
        self._latest = {"frame": -math.inf, "sound": -math.inf, "text": -math.inf}

    def push_frame(self, frame: np.ndarray, time: float) -> None:
        """Take a uint8 picture in BGR, BGRA or grey. Its size may change between calls, and it is not kept."""
        check_picture(frame)
        with self._lock:
            self._keep(self._pipeline.push_frame(frame, self._on_timeline("frame", time)))

    def push_audio(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Take float or integer samples, as (samples,) or (samples, channels). `time` is that of the first."""
        check_samples(samples)
        check_sample_rate(sample_rate)
        with self._lock:
            self._keep(self._pipeline.push_audio(samples, int(sample_rate), self._on_timeline("sound", time)))

    def push_text(self, text: str, time: float, *, id: str | None = None, context: Sequence[str] = ()) -> None:
        """Take what someone said at `time`, from a host that transcribes. `context` is the turns before it.

        It goes to the person `id`; without that to whoever spoke then, to the one face in view, or to a
        person with no box. A text with no words, or in another language, is no evidence.
        """
        with self._lock:
            before = self._origin, dict(self._latest)
            try:
                self._keep(self._pipeline.push_text(text, self._on_timeline("text", time), id, context))
            except InputError:
                self._origin, self._latest = before
                raise
            self._report_words()

    def flush(self) -> None:
        """Say that the sound has ended, and wait until its last words are ready to poll. Only `words` needs it."""
        with self._lock:
            self._keep(self._pipeline.advance(max(self._pipeline.sound_end, -1.0)) + self._pipeline.flush())

    def poll(self) -> list[Event]:
        """The events since the last poll, oldest first."""
        with self._lock:
            if self._pipeline.sound_end - self._latest["frame"] > FRAME_PATIENCE_SECONDS + 0.1:
                self._keep(self._pipeline.advance(self._pipeline.sound_end))
            self._report_words()
            events, lost = list(self._events), self._unpolled - len(self._events)
            self._events.clear()
            self._unpolled = 0
        if lost:
            message = f"The oldest {lost} events were dropped, as only {MAX_WAITING_EVENTS} can wait. Poll more often."
            events.insert(0, Status(events[0].time, "scheduler", "overloaded", message, lost))
        return events

    def wipe(self) -> None:
        """Forget all that was seen and heard, as a pause does. Everyone leaves."""
        with self._lock:
            self._keep(self._pipeline.forget())

    def _report_words(self) -> None:
        """Words do not wait for a frame, as none may come. Their reading is a tenth of a second early at most."""
        self._keep(self._pipeline.report_words(max(*self._latest.values(), self._pipeline.sound_end) + 0.101))

    def _keep(self, events: list[Event]) -> None:
        self._events.extend(events)
        self._unpolled += len(events)

    def _on_timeline(self, kind: str, time: float) -> float:
        if not isinstance(time, numbers.Real) or not abs(time) < 1e11:
            raise InputError(
                f"The time of a {kind} must be a finite number of seconds, not {time!r}. Use time.monotonic()."
            )
        self._origin = float(time) if self._origin is None else self._origin
        elapsed = float(time) - self._origin
        if elapsed < self._latest[kind]:
            raise InputError(
                f"Time ran backwards: a {kind} at {time} s follows one at {self._latest[kind] + self._origin:.3f} s."
                " Use a clock that only goes forwards, such as time.monotonic(), or make a new Recognizer."
            )
        self._latest[kind] = elapsed
        return elapsed
