"""`edge-emotion dashboard`"""

from contextlib import closing, suppress
from typing import Any

import click

from edge_emotion.cli.options import PATH, setting_options, settings_from
from edge_emotion.errors import SettingsError
from edge_emotion.settings.text_files import read_secret, read_text_file

MAX_FILE_BYTES = 65536
ORDER_SECONDS = 2.5
"""How long the Pause button waits for the daemon before it says that there is no answer."""


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Any but loopback needs a token."
)
@click.option("--port", default=8765, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option(
    "--token-file", metavar="FILE", help="Let in whoever has this file's token, in place of the socket's users."
)
@click.option("--allow-host", metavar="NAME", multiple=True, help="Answer to this name too, as behind a proxy.")
@click.option("--notice", metavar="FILE", help="Plain text for the kiosk view's notice. The first line is the heading.")
@click.option(
    "--log-dir",
    type=PATH,
    metavar="PATH",
    help="A folder of many devices' logs, or the event log that /history reads. By default, the daemon's own.",
)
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

    Today's visits, and those of earlier days, are at /history. Given the folder that `collect` writes, it shows every
    device. Without a token, it lets in only the users who could open the daemon's socket.

    \b
    edge-emotion dashboard --socket events.sock
    edge-emotion dashboard --host 0.0.0.0 --token-file token.txt
    edge-emotion dashboard --log-dir fleet/
    """
    from edge_emotion.clients.connection import Connection
    from edge_emotion.clients.dashboard.fleet_view import fleet_folders
    from edge_emotion.clients.dashboard.guard import is_loopback
    from edge_emotion.clients.dashboard.server import Dashboard
    from edge_emotion.clients.relay import print_note
    from edge_emotion.clients.subscription import Subscription

    settings = settings_from(config, flags)
    socket = settings.socket
    events = Subscription(socket)

    def order(command: str) -> None:
        with closing(Connection(socket, patience_seconds=0)) as connection:
            connection.request(command, ORDER_SECONDS)

    server = Dashboard(
        host,
        port,
        order,
        token=None if token_file is None else read_secret(token_file, "token file", MAX_FILE_BYTES, SettingsError),
        names=allow_host,
        notice=None if notice is None else read_text_file(notice, "notice", MAX_FILE_BYTES, SettingsError),
        log_dir=settings.log_dir,
        socket_path=socket,
    )
    with suppress(KeyboardInterrupt), server.serving():
        click.echo(server.url)
        is_fleet = fleet_folders(settings.log_dir) is not None
        print_note(
            f"Showing the devices in {settings.log_dir}." if is_fleet else f"The kiosk view is at {server.url}kiosk"
        )
        if not is_loopback(server.address.host):
            print_note("Other machines reach it by this one's name or address. The traffic is not encrypted.")
        if server.sessions and server.sessions.fault:
            print_note(
                f"A restart will sign every browser out, as {server.sessions.folder} cannot be made:"
                f" {server.sessions.fault}. Set STATE_DIRECTORY, or for a unit run `service add dashboard` again."
            )
        for event in events.with_ticks():
            server.broadcaster.note_link(events.setup, events.answering)
            if event:
                server.broadcaster.publish(event)
                if event.get("source") == "daemon":
                    server.users.refresh()
                    if not is_fleet:  # A fleet's machine need have no daemon.
                        print_note(event["message"])
