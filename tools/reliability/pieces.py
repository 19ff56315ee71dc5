"""A soak of many days, in pieces: the sound never breaks, and the models read one piece of it each hour."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.events import Reading
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.recording import DEMO
from edge_emotion.settings import Settings
from tools.reliability.process import Footprint

SAMPLE_RATE = 16_000
BLOCK = 640
"""40 ms, as a microphone delivers them. Rounding errors would add up block by block."""
HOUR = 3600
PIECE_SECONDS = 6
"""The demo's face talks for most of its first six seconds."""
AFTER_SECONDS = 4
"""Readings go on for this long after the piece, so that the person leaves."""


@dataclass(frozen=True)
class Piece:
    """What was read of one showing of the talking face."""

    people: list[tuple[str | None, bool, bool]]
    """For each person in each reading: their label, whether they were seen, and whether they spoke."""
    footprint: Footprint

    @property
    def lips_matched(self) -> int:
        """In how many readings the voice was given to the face."""
        return sum(seen and speaking for _, seen, speaking in self.people)


def play_pieces(hours: int) -> Iterator[Piece]:
    """Give one pipeline every block of sound of these hours. It reads the same piece at the end of each."""
    frames, sound = _talking_face()
    hiss = np.random.default_rng(0).normal(0, 1e-3, BLOCK).astype(np.float32)
    pipeline = Pipeline(Settings())
    pipeline.push_frame(np.full_like(frames[0], 150), 0.0)  # A face in the very first frame would enter sooner.
    for hour in range(1, hours + 1):
        start = hour * HOUR - PIECE_SECONDS - AFTER_SECONDS
        pipeline.advance_paused(start)  # No reading is due until then, so the sound is only stored.
        for first in range((hour - 1) * HOUR * SAMPLE_RATE, start * SAMPLE_RATE, BLOCK):
            pipeline.push_audio(hiss, SAMPLE_RATE, first / SAMPLE_RATE)
        events = []
        for index, block in enumerate(sound.reshape(-1, BLOCK)):
            time = start + index * BLOCK / SAMPLE_RATE
            events += pipeline.push_audio(block, SAMPLE_RATE, time)
            if index < len(frames):
                events += pipeline.push_frame(frames[index], time)
        people = [person for event in events if isinstance(event, Reading) for person in event.people]
        read = [(person.label, person.box is not None, person.speaking) for person in people]
        yield Piece(read, Footprint.of(os.getpid()))


def _talking_face() -> tuple[list[np.ndarray], np.ndarray]:
    """The start of the demo, with one grey frame for each block of sound, and silence after it."""
    frames: list[np.ndarray] = []
    blocks = []
    with MediaFile(DEMO) as demo:
        for packet in demo:
            if not isinstance(packet, Frame):
                blocks.append(packet.samples[:, 0])
            elif len(frames) * BLOCK / SAMPLE_RATE <= packet.time < PIECE_SECONDS:
                frames.append(packet.grey().copy())
    speech = np.concatenate(blocks)[: PIECE_SECONDS * SAMPLE_RATE]
    return frames, np.pad(speech, (0, AFTER_SECONDS * SAMPLE_RATE))
