"""Feed the pipeline from a file."""

import math
from collections.abc import Iterator

from edge_emotion.capture.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.events import Event, Status
from edge_emotion.feeds.pace import Pace
from edge_emotion.pipeline import FRAME_LEAD_SECONDS, Pipeline
from edge_emotion.scheduling.governor import DEADLINE_SECONDS


def play(
    file: MediaFile, pipeline: Pipeline, duration: float | None = None, pace: Pace | None = None
) -> Iterator[Event]:
    """With no `pace`, go as fast as possible and drop nothing. With one, treat the file as a live source."""
    end, limit = 0.0, duration or math.inf
    for packet in file:
        if packet.time >= limit:
            end = limit
            break
        if pace:
            yield from _wait_out_gap(pipeline, pace, packet.time - FRAME_LEAD_SECONDS)
        age = pace.wait_for(packet.time) if pace else 0.0
        if not isinstance(packet, Frame):
            samples = packet.samples[: math.ceil(min(limit - packet.time, 3600) * packet.sample_rate)]
            events = pipeline.push_audio(samples, packet.sample_rate, packet.time, age)
        elif age < DEADLINE_SECONDS:
            events = pipeline.push_frame(packet.picture, packet.time, age)
        elif pace:
            events, pace.late = [], pace.late + 1
        end = max(packet.time, pipeline.sound_end)
        yield from events + (pace.review() if pace else [])
    # Stop just short of the end: a reading there would belong to the next tenth of a second.
    yield from pipeline.advance(max(end - 0.01, 0.0))
    if file.damage:
        yield Status(pipeline.time, "input", "damaged", file.damage)
    yield from pipeline.close()


def _wait_out_gap(pipeline: Pipeline, pace: Pace, until: float) -> Iterator[Event]:
    """Between the frames of a slow recording, readings still come on time."""
    while (tick := pipeline.scheduler.next_tick) < until:
        pace.wait_for(tick)
        yield from pipeline.advance(tick) + pace.review()
