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
    from edge_emotion.capture.microphone.finder import list_microphones

    settings, cameras, notes = settings_from(config, flags), list_cameras(), []
    try:
        microphones = list_microphones()
    except DeviceError as error:
        microphones, notes = [], [str(error)]
    if settings.format == "jsonl":
        write_line({"schema": SCHEMA, "type": "devices", "cameras": cameras, "microphones": microphones})
    else:
        _list("Cameras", [f"{each['index']:>3}  {each['name']} ({each['path']})" for each in cameras])
        _list("Microphones", [_microphone(**each) for each in microphones])
    for note in notes:
        click.echo(printable(note), err=True)


def _microphone(index: int, name: str, sample_rate: int, channels: int, default: bool) -> str:
    return f"{index:>3}  {name} ({sample_rate} Hz, {channels} ch{', the default' if default else ''})"


def _list(heading: str, lines: list[str]) -> None:
    click.echo("\n".join([heading, *map(printable, lines or ["  none found"])]))
