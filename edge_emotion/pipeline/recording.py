"""Feed the pipeline from a file."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Protocol

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.events import Status
from edge_emotion.pipeline.governor import DEADLINE_SECONDS
from edge_emotion.pipeline.pacing import Pace
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.scheduler import FRAME_LEAD_SECONDS, turn_number
from edge_emotion.results import PipelineResult
from edge_emotion.settings import Settings

DEMO = Path(__file__).parents[1] / "demo.mp4"
DEMO_NOTICE = "This sample is synthetic: a drawn face and machine-made speech. It goes through the real models."
POLL_SECONDS = 0.05


class Recording(Protocol):
    """Frames and sound in order of time: a `MediaFile`, or an array that stands for one."""

    @property
    def has_video(self) -> bool: ...
    @property
    def has_audio(self) -> bool: ...
    @property
    def is_picture(self) -> bool: ...

    @property
    def is_image(self) -> bool: ...
    @property
    def duration(self) -> float: ...
    @property
    def damage(self) -> str | None: ...
    def __iter__(self) -> Iterator[Frame | Sound]: ...


class RecordingFeed:
    """Feeds a pipeline from a file. Time stands still while it is paused."""

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._lap_start = 0.0
        self._file = self._open()
        self._pace: Pace | None = None
        self._steps = self._laps()
        self._paused = False

    def _open(self) -> MediaFile:
        settings = self._settings
        return MediaFile(
            settings.input or DEMO,
            picture=settings.camera is not False,
            sound=settings.mic is not False,
            turn_of=self._turn_of,
            batched=not settings.realtime,
        )

    def _turn_of(self, file_time: float) -> int:
        return turn_number(self._lap_start + file_time, max(self._settings.follow_hz, self._settings.detect_hz))

    def _lap(self) -> Iterator[list[PipelineResult]]:
        self._lap_start = self._pipeline.scheduler.next_reading
        return play(self._file, self._pipeline, self._settings.duration, self._pace)

    def _laps(self) -> Generator[list[PipelineResult], None, None]:
        settings = self._settings
        pipeline = self._pipeline
        if settings.demo:
            yield [Status(pipeline.scheduler.time, "input", "synthetic", DEMO_NOTICE)]
        self._pace = Pace(pipeline.scheduler, hot_celsius=settings.hot_celsius) if settings.realtime else None
        yield from self._lap()
        while settings.loop and pipeline.scheduler.next_reading < (settings.duration or math.inf):
            self._file.close()
            self._file = self._open()
            yield from self._lap()
        yield pipeline.flush()
        while pipeline.responder and pipeline.responder.busy:  # The last words still get their reply.
            time.sleep(POLL_SECONDS)
            yield pipeline.advance(pipeline.scheduler.time)

    def require_input(self) -> None:
        """Nothing to wait for: the file is open."""

    def step(self) -> list[PipelineResult] | None:
        if self._paused:
            time.sleep(POLL_SECONDS)
            return []
        return next(self._steps, None)

    def catch_up(self) -> None:
        if self._pace:
            self._pace.catch_up()

    def pause(self) -> bool:
        self._paused = True
        return True

    def resume(self) -> None:
        self._paused = False
        if self._pace:
            self._pace.restart()

    def close(self) -> None:
        self._steps.close()  # It refers to this feed, and that cycle would keep the pipeline's models.
        self._file.close()


def play(
    file: Recording,
    pipeline: Pipeline,
    until: float | None = None,
    pace: Pace | None = None,
    on_packet: Callable[[Frame | Sound], None] | None = None,
) -> Iterator[list[PipelineResult]]:
    """The results of each packet, with the file beginning at the pipeline's next reading.

    With no `pace`, go as fast as possible and drop nothing. With one, treat the file as a live source.
    `on_packet` is called with each packet before the pipeline gets it.
    """
    start = end = pipeline.scheduler.next_reading
    limit = until or math.inf
    for packet in file:
        due = start + packet.time
        if due >= limit:
            end = limit
            break
        if on_packet:
            on_packet(packet)
        if pace:
            yield from _wait_out_gap(pipeline, pace, due - FRAME_LEAD_SECONDS)
        age = pace.wait_for(due) if pace else 0.0
        if not isinstance(packet, Frame):
            samples = packet.samples[: math.ceil(min(limit - due, 3600) * packet.sample_rate)]
            results = pipeline.push_audio(samples, packet.sample_rate, due, age)
        elif age < DEADLINE_SECONDS:
            results = pipeline.push_frame(packet.grey, due, age)
        else:
            results = []
            pipeline.scheduler.dropped += 1
        end = max(due, pipeline.voice.sound.end)
        yield results + (pace.review() if pace else [])
    # Stop just short of the end: a reading there would belong to the next tenth of a second.
    yield pipeline.advance(max(end - 0.01, start))
    if file.damage:
        yield [Status(pipeline.scheduler.time, "input", "damaged", file.damage)]


def _wait_out_gap(pipeline: Pipeline, pace: Pace, until: float) -> Iterator[list[PipelineResult]]:
    """Between the frames of a slow recording, readings still come on time."""
    while (tick := pipeline.scheduler.next_reading) < until:
        pace.wait_for(tick)
        yield pipeline.advance(tick) + pace.review()
