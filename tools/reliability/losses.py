"""python -m tools.reliability.losses: break a real daemon's devices again and again. Needs the `dev` extra."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from pathlib import Path

import click

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.clients.connection import Connection
from edge_emotion.pipeline.recording import DEMO
from tools.reliability.process import Footprint, running_daemon

STATES = {"unplugged": "lost", "hung": "stalled", "frozen": "frozen", "black": "black"}


def _seconds_until(events: Connection, act: Callable[[], object], source: str, *states: str) -> float:
    act()
    began = time.monotonic()
    for event in events.messages(30):
        if event.get("source") == source and event["state"] in states:
            return time.monotonic() - began
    raise click.ClickException(f"The {source} was not {' or '.join(states)} within 30 s.")


@click.command()
@click.argument("device", type=click.Choice(["camera", "microphone"]))
@click.option("--losses", default=100, show_default=True)
def losses(device: str, losses: int) -> None:
    """The camera is an MJPEG server that fails in four ways; the microphone is a sound server that is killed."""
    stand_ins = import_module("tests.support.devices")
    with MediaFile(DEMO, sound=False) as demo:
        picture = next(each.colour() for each in demo if isinstance(each, Frame))[::2, ::2].copy()
    noticed, back, footprints = defaultdict(list), [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        stand_ins.mjpeg_camera(picture) as camera,
        stand_ins.virtual_microphone() as room,
    ):
        socket = Path(folder) / "socket"
        source = ["--camera", camera.url, "--allow-network", "--no-mic"] if device == "camera" else ["--no-camera"]
        with running_daemon(socket, *source, env=room.env) as pid, closing(Connection(str(socket))) as events:
            _seconds_until(events, list, device, "ok")
            for loss in range(losses):
                if device == "camera":
                    fault = list(STATES)[loss % len(STATES)]
                    breaks = lambda fault=fault: setattr(camera, "fault", fault)  # noqa: E731
                    noticed[fault].append(_seconds_until(events, breaks, device, STATES[fault]))
                    back.append(_seconds_until(events, lambda: setattr(camera, "fault", None), device, "ok"))
                else:
                    noticed["killed"].append(_seconds_until(events, room.kill, device, "stalled", "lost"))
                    back.append(_seconds_until(events, room.start, device, "ok", "silent"))
                footprints.append(Footprint.of(pid))
    click.echo(f"{losses} losses, {len(back)} recoveries, the slowest in {max(back):.1f} s")
    for fault, seconds in noticed.items():
        click.echo(f"{fault}: a status within {max(seconds):.2f} s")
    click.echo(f"after a tenth: {footprints[losses // 10]}\nat the end: {footprints[-1]}")


if __name__ == "__main__":
    losses()
