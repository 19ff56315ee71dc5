"""`edge-emotion service`"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.outputs.text import printable


@click.group()
def service() -> None:
    """Install the daemon under systemd, and control a running one."""


def _installer_options(command: Callable[..., None]) -> click.Command:
    root = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--root", type=root, help="Write the files under this folder, as for an image, and run nothing."),
        click.option("--dry-run", is_flag=True, help="Print what would be written and run, and change nothing."),
        click.option("--user", is_flag=True, help="A unit for this user's login, in place of the system's."),
    ):
        command = option(command)
    return service.command()(command)


@_installer_options
@click.option("--jetson/--no-jetson", default=None, help="Add the Jetson drop-in. By default, if this is one.")
def install(user: bool, dry_run: bool, root: Path | None, jetson: bool | None) -> None:
    """Set up the unit, its user and a settings file, and start it. A settings file that is there is kept.

    \b
    edge-emotion service install --dry-run
    sudo "$(which edge-emotion)" service install
    """
    from edge_emotion.service.installer import Installer

    Installer(user, root, dry_run, click.echo).install(jetson)


@_installer_options
def uninstall(user: bool, dry_run: bool, root: Path | None) -> None:
    """Stop and remove the unit. The settings file and any event log are kept.

    \b
    sudo "$(which edge-emotion)" service uninstall
    """
    from edge_emotion.service.installer import Installer

    Installer(user, root, dry_run, click.echo).uninstall()


def _request(name: str, text: str) -> None:
    @service.command(name, help=f"{text}\n\n\b\nedge-emotion service {name} --socket events.sock")
    @setting_options("socket", "format")
    def send(config: str | None, **flags: Any) -> None:
        from edge_emotion.service.client import Connection

        settings = settings_from(config, flags)
        with closing(Connection(settings.socket)) as connection:
            answer = connection.request(name)
        if settings.format == "jsonl":
            write_line(answer)
            return
        click.echo(f"{answer['state'].capitalize()}, {answer['time']:.0f} s in, with {answer['clients']} connected.")
        for status in answer["statuses"]:
            click.echo(printable(f"  {status['source']:<11}{status['state']:<9}{status['message']}"))


_request("status", "Show the state of the daemon, its devices and its lock-down.")
_request("pause", "Close the devices and wipe the buffers, until resume or a restart.")
_request("resume", "Open the devices again.")
