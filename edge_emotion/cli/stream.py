"""`edge-emotion stream`"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.events import Event, Status
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.outputs.text import printable
from edge_emotion.settings import SETTINGS

REDRAW_SECONDS = 0.08


@click.command()
@setting_options(*SETTINGS)
def stream(config: str | None, **flags: Any) -> None:
    """Read emotion live, from a camera and a microphone or from a recording.

    \b
    edge-emotion stream --camera 0
    edge-emotion stream --demo
    edge-emotion stream --input clip.mp4 > events.jsonl
    """
    settings = settings_from(config, flags)
    if settings.demo and settings.format == "pretty" and settings.realtime is None:
        settings = replace(settings, realtime=True)  # It is there to be watched.
    with suppress(KeyboardInterrupt):
        from edge_emotion.streaming import Stream

        with Stream(settings) as events:
            (_show if settings.format == "pretty" else _print)(events)


def _print(events: Iterable[Event]) -> None:
    for event in events:
        write_line(event.to_dict())
        if isinstance(event, Status) and event.state != "ok":
            click.echo(printable(event.message), err=True)


def _show(events: Iterable[Event]) -> None:
    from rich.live import Live

    from edge_emotion.outputs.terminal import LiveView

    view, drawn = LiveView(), 0.0
    with Live(view, auto_refresh=False, vertical_overflow="crop") as live:
        for event in events:
            view.take(event)
            if monotonic() - drawn > REDRAW_SECONDS:
                live.refresh()
                drawn = monotonic()
