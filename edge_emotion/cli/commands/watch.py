"""`edge-emotion watch`"""

from contextlib import closing, suppress
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.outputs.events import note_of, show_events
from edge_emotion.outputs.jsonl import write_line


@click.command()
@setting_options("socket", "format", "duration")
def watch(config: str | None, **flags: Any) -> None:
    """Show the events of a running daemon, until it stops.

    \b
    edge-emotion watch --socket events.sock
    """
    from edge_emotion.clients.connection import Connection, as_event

    settings = settings_from(config, flags)
    with suppress(KeyboardInterrupt), closing(Connection(settings.socket)) as connection:
        messages = connection.messages(flags["duration"])
        if settings.format == "pretty":
            events = (note_of(each) if each["type"] == "reply" else as_event(each) for each in messages)
            show_events(filter(None, events))
        else:
            for message in messages:
                write_line(message)
        if connection.ended:
            click.echo("The daemon has stopped.", err=True)
