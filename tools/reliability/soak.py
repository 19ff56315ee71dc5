"""python -m tools.reliability.soak: a day of source time through the real daemon, as fast as it goes.

With --days 30, a month of unbroken sound through the pipeline, to see that the voice still fits the lips.
"""

import tempfile
from contextlib import closing
from pathlib import Path

import av
import click
import cv2
import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.clients.connection import Connection
from edge_emotion.pipeline.recording import DEMO
from tools.reliability.pieces import play_pieces
from tools.reliability.process import Footprint, running_daemon

FRAME_RATE = 5
SIZE = (320, 120)
SAMPLE_RATE = 16_000
LAP_SECONDS = 60


def _write_lap(file: Path) -> None:
    """One person comes and talks, a second joins, both go, and the room stays empty. Small, so that a day is quick."""
    with MediaFile(DEMO) as demo:
        packets = list(demo)
    faces = [
        cv2.resize(each.colour(), (160, 120), interpolation=cv2.INTER_AREA)
        for each in packets
        if isinstance(each, Frame)
    ][:: 30 // FRAME_RATE]
    speech = np.concatenate([each.samples[:, 0] for each in packets if not isinstance(each, Frame)])
    with av.open(str(file), "w") as output:
        video = output.add_stream("libx264", FRAME_RATE, width=SIZE[0], height=SIZE[1])
        sound = output.add_stream("pcm_s16le", SAMPLE_RATE, layout="mono")
        samples = np.random.default_rng(0).normal(0, 1e-3, LAP_SECONDS * SAMPLE_RATE).astype(np.float32)
        samples[: len(speech)] += speech
        for index, block in enumerate(samples.reshape(LAP_SECONDS * FRAME_RATE, 1, -1)):
            picture = np.full((SIZE[1], SIZE[0], 3), 150, np.uint8)
            if index < len(faces):
                picture[:, :160] = faces[index]
                picture[:, 160:] = faces[-index] if index > len(faces) // 2 else 150
            heard = av.AudioFrame.from_ndarray(block, "flt", "mono")
            heard.sample_rate, heard.pts = SAMPLE_RATE, index * block.size
            output.mux([*video.encode(av.VideoFrame.from_ndarray(picture, "bgr24")), *sound.encode(heard)])
        output.mux([*video.encode(), *sound.encode()])


@click.command()
@click.option("--hours", default=24.0, show_default=True, help="How much source time the daemon is given.")
@click.option("--days", type=click.FloatRange(0.1), help="Soak the pipeline for this long instead, in hourly pieces.")
def soak(hours: float, days: float | None) -> None:
    """Run for a long stretch of source time, and report what grew or drifted."""
    if days:
        _soak_in_pieces(round(24 * days))
    else:
        _soak_daemon(hours)


def _soak_in_pieces(hours: int) -> None:
    pieces = play_pieces(hours)
    first = last = next(pieces)
    different = 0
    for hour, last in enumerate(pieces, 2):
        different += last.people != first.people
        if hour % 24 == 0:
            click.echo(f"day {hour // 24}: {last.footprint}", err=True)
    for name, piece in (("first", first), ("last", last)):
        click.echo(f"{name} hour: the voice fits the lips in {piece.lips_matched} readings; {piece.footprint}")
    click.echo(f"{hours} h; {different} pieces were read differently from the first")
    if different or not first.lips_matched:
        raise click.ClickException(
            "The same piece must be read in the same way at any age, with the voice on the face."
        )


def _soak_daemon(hours: float) -> None:
    """With the event log on, a client that reads, one that stalls, and a pause every quarter of an hour."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        footprints = []
        entered = quarters = 0
        socket = folder / "socket"
        log = ["--log-dir", folder / "log", "--log-megabytes", 0.1]
        _write_lap(folder / "lap.mkv")
        with (
            running_daemon(socket, "--input", folder / "lap.mkv", "--loop", "--no-realtime", *log) as pid,
            closing(Connection(str(socket))),
            closing(Connection(str(socket))) as reader,
        ):
            for event in reader.messages():
                entered += event["type"] == "enter"
                if event["time"] >= 900 * (quarters + 1):
                    quarters += 1
                    with closing(Connection(str(socket))) as visitor:
                        visitor.request("pause")
                        footprints.append(Footprint.of(pid))
                        visitor.request("resume")
                    if quarters % 16 == 0:
                        click.echo(f"{quarters / 4:g} h: {footprints[-1]}", err=True)
                    if quarters >= 4 * hours:
                        break
    if quarters < 4 * hours:
        raise click.ClickException(f"The daemon stopped after {quarters / 4:g} h.")
    click.echo(
        f"{hours:g} h, {entered} people\nafter a quarter of an hour: {footprints[0]}\nat the end: {footprints[-1]}"
    )
    click.echo(f"largest growth: {max(each.megabytes for each in footprints) - footprints[0].megabytes:.1f} MB")


if __name__ == "__main__":
    soak()
