"""`edge-emotion devices`"""

from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.errors import DeviceError
from edge_emotion.events import SCHEMA
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line


@click.command()
@setting_options("format")
def devices(config: str | None, **flags: Any) -> None:
    """List the cameras and microphones, with the index that --camera and --mic take.

    \b
    edge-emotion devices
    """
    from edge_emotion.capture.camera.finder import list_cameras
    from edge_emotion.capture.microphone.finder import list_microphones, why_unlisted

    settings = settings_from(config, flags)
    cameras = list_cameras()
    try:
        microphones = list_microphones()
        note = why_unlisted()
    except DeviceError as error:
        microphones = []
        note = str(error)
    if settings.format == "jsonl":
        write_line({"schema": SCHEMA, "type": "devices", "cameras": cameras, "microphones": microphones})
    else:
        _list("Cameras", [_camera(**each) for each in cameras])
        _list("Microphones", [_microphone(**each) for each in microphones])
    if note:
        click.echo(printable(note), err=True)


def _camera(index: int, name: str, path: str, needs: str | None) -> str:
    return f"{index:>3}  {name} ({path}{f', a ribbon camera: use --camera {needs}' if needs else ''})"


def _microphone(index: int, name: str, sample_rate: int, channels: int, default: bool) -> str:
    return f"{index:>3}  {name} ({sample_rate} Hz, {channels} ch{', the default' if default else ''})"


def _list(heading: str, lines: list[str]) -> None:
    click.echo("\n".join([heading, *map(printable, lines or ["  none found"])]))
