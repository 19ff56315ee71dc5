"""python -m tools.benchmark.explain: what `explain` adds to the processor time."""

import time

import click
import numpy as np

from edge_emotion.api.recognizer import Recognizer
from edge_emotion.diagnosis import sample

SCENES = {"one face that talks": (1, True), "four faces": (4, False), "a voice alone": (0, True)}


def _seconds(explain: bool, frames: list[np.ndarray], blocks: list[np.ndarray], laps: int) -> float:
    recognizer, began = Recognizer(explain=explain), time.process_time()
    for index in range(laps * sample.TALKING_FRAMES):
        now, place = index / sample.FRAME_RATE, index % sample.TALKING_FRAMES
        if blocks:
            recognizer.push_audio(blocks[place], sample.SAMPLE_RATE, now)
        if frames:
            recognizer.push_frame(frames[place], now)
        for event in recognizer.poll():
            event.to_dict()
    return time.process_time() - began


@click.command()
@click.option("--rounds", default=5, show_default=True)
@click.option("--laps", default=6, show_default=True, help="Of 4.5 s each.")
def explain(rounds: int, laps: int) -> None:
    """Frames of 640x480 and sound are pushed, so no decoding hides the cost. The best round of each counts."""
    for name, (faces, talking) in SCENES.items():
        portraits = sample.portraits(0, sample.TALKING_FRAMES) if faces else []
        frames = [np.full((480, 640, 3), 150, np.uint8) for _ in portraits]
        for frame, portrait in zip(frames, portraits, strict=True):
            sample.stage(frame, portrait, faces)
        blocks = np.array_split(sample.speech(), sample.TALKING_FRAMES) if talking else []
        off, on = np.min([[_seconds(each, frames, blocks, laps) for each in (False, True)] for _ in range(rounds)], 0)
        source = laps * sample.TALKING_FRAMES / sample.FRAME_RATE
        click.echo(f"{name}: {off / source:.2%} of a core off, {on / source:.2%} on: {on / off - 1:+.0%}")


if __name__ == "__main__":
    explain()
