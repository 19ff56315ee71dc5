"""`edge-emotion dashboard`"""

from contextlib import closing, suppress
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.errors import SettingsError
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings.text_files import read_text_file

MAX_FILE_BYTES = 65536


def _text_of(path: str | None, flag: str) -> str | None:
    return None if path is None else read_text_file(path, f"{flag} file", MAX_FILE_BYTES, SettingsError).strip()


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Any but loopback needs a token."
)
@click.option("--port", default=8765, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--token-file", metavar="FILE", help="Let in only those who know the token in this file.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="Answer to this name too, as behind a proxy.")
@click.option("--notice", metavar="FILE", help="Plain text for the kiosk view's notice. The first line is the heading.")
@setting_options("socket")
def dashboard(
    config: str | None,
    host: str,
    port: int,
    token_file: str | None,
    allow_host: tuple[str, ...],
    notice: str | None,
    **flags: Any,
) -> None:
    """Show a running daemon in a browser. Prints the page's address; the kiosk view is at /kiosk.

    \b
    edge-emotion dashboard --socket events.sock
    edge-emotion dashboard --host 0.0.0.0 --token-file token.txt
    """
    from edge_emotion.clients.connection import Connection
    from edge_emotion.clients.dashboard.guard import is_loopback
    from edge_emotion.clients.dashboard.server import Dashboard
    from edge_emotion.clients.subscription import Subscription

    socket = settings_from(config, flags).socket
    events = Subscription(socket)

    def order(command: str) -> None:
        with closing(Connection(socket, patience_seconds=0)) as connection:
            connection.request(command)

    server = Dashboard(
        host, port, order, _text_of(token_file, "--token-file"), allow_host, _text_of(notice, "--notice")
    )
    with suppress(KeyboardInterrupt), server.serving():
        click.echo(server.url)
        click.echo(f"The kiosk view is at {server.url}kiosk", err=True)
        if not is_loopback(server.socket.getsockname()[0]):
            click.echo("Other machines reach it by this one's name or address. The traffic is not encrypted.", err=True)
        for event in events:
            server.broadcaster.publish(event)
            if event["type"] == "status" and event["source"] == "daemon":
                with suppress(OSError):  # A closed terminal is no reason to stop.
                    click.echo(printable(event["message"]), err=True)
