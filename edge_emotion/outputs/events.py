"""A stream of events on standard output, as JSON Lines or as the live view."""

from collections.abc import Iterable
from time import monotonic

import click

from edge_emotion.events import Event, Reading, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line

REDRAW_SECONDS = 0.08


def warn(event: Event) -> None:
    """Print a status that tells of trouble on standard error."""
    if isinstance(event, Status) and event.state not in ("ok", "open"):
        click.echo(printable(event.message), err=True)


def print_events(events: Iterable[Event]) -> None:
    for event in events:
        write_line(event.to_dict())
        warn(event)


def show_events(events: Iterable[Event]) -> None:
    from rich.live import Live

    from edge_emotion.outputs.terminal import LiveView

    view = LiveView()
    drawn = 0.0
    with Live(view, auto_refresh=False, vertical_overflow="crop") as live:
        for event in events:
            view.take(event)
            if not isinstance(event, Reading) or monotonic() - drawn > REDRAW_SECONDS:
                live.refresh()
                drawn = monotonic()
