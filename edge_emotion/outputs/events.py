"""A stream of events on standard output, as JSON Lines or as the live view."""

from collections.abc import Iterable, Iterator, Mapping
from time import monotonic
from typing import Any

import click

from edge_emotion.events import Event, Reading, Reply, Status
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


def note_of(reply: Mapping[str, Any]) -> Status:
    """A reply, given as its JSON, in the form that the live view shows."""
    said = f'"{reply["reply"]}"' if reply["reply"] else f"{reply['tone']}; --transcripts shows its words"
    reason = f" ({reply['reason']})" if reply["reason"] else ""
    return Status(reply["time"], "replied", "said", f"Reply at {reply['time']:.1f} s{reason}: {said}")


def with_replies_as_notes(events: Iterable[Event | Reply], live: bool) -> Iterator[Event]:
    """For the live view, which shows the latest status of each source. A recording's replies stay above the view."""
    from rich import get_console

    for event in events:
        if not isinstance(event, Reply):
            yield event
        elif live:
            yield note_of(event.to_dict())
        else:
            get_console().print(printable(note_of(event.to_dict()).message), markup=False, highlight=False, emoji=False)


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
