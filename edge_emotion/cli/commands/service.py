"""`edge-emotion service`"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from edge_emotion.cli.client_options import checked_options, inherited_variables
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.daemon.systemd.client_units import CLIENTS, ClientInstaller
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line


@click.group()
def service() -> None:
    """Install the daemon and its clients under systemd, and control a running daemon.

    \b
    edge-emotion service install --dry-run
    edge-emotion service status
    """


def _installer_options(command: Callable[..., None]) -> click.Command:
    root = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--root", type=root, help="Write the files under this folder, as for an image, and run nothing."),
        click.option("--dry-run", is_flag=True, help="Print what would be written and run, and change nothing."),
        click.option("--user", is_flag=True, help="A unit for this user's login, in place of the system's."),
    ):
        command = option(command)
    return service.command(context_settings={"ignore_unknown_options": command.__name__ == "add"})(command)


@_installer_options
@click.option("--jetson/--no-jetson", default=None, help="Add the Jetson drop-in. By default, if this is one.")
def install(user: bool, dry_run: bool, root: Path | None, jetson: bool | None) -> None:
    """Set up the unit, its user and a settings file, and start it. A settings file that is there is kept.

    \b
    edge-emotion service install --dry-run
    sudo "$(which edge-emotion)" service install
    """
    from edge_emotion.runtime.backends import open_backend

    installer = ClientInstaller(user, root, dry_run, click.echo)
    if not (dry_run or root):
        open_backend("auto")  # With no runtime that works here, the unit would only restart for ever.
    installer.install(jetson)


@_installer_options
def uninstall(user: bool, dry_run: bool, root: Path | None) -> None:
    """Stop and remove the unit, and those that were added. The settings file and any event log are kept.

    \b
    sudo "$(which edge-emotion)" service uninstall
    """
    installer = ClientInstaller(user, root, dry_run, click.echo)
    for name in installer.installed():
        installer.remove(name)
    installer.uninstall()


@_installer_options
@click.argument("name", type=click.Choice(CLIENTS))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[ITS OPTIONS]")
def add(name: str, arguments: tuple[str, ...], user: bool, dry_run: bool, root: Path | None) -> None:
    """Run a bridge or the dashboard as a unit of its own. Run this again to change its options.

    \b
    edge-emotion service add dashboard --dry-run
    sudo "$(which edge-emotion)" service add mqtt --broker hub:1883 --username kiosk --password-file secret.txt
    """
    ClientInstaller(user, root, dry_run, click.echo).add(
        name, checked_options(name, arguments), inherited_variables(name)
    )


@_installer_options
@click.argument("name", type=click.Choice(CLIENTS))
def remove(name: str, user: bool, dry_run: bool, root: Path | None) -> None:
    """Stop and remove the unit of a bridge or of the dashboard.

    \b
    sudo "$(which edge-emotion)" service remove mqtt
    """
    ClientInstaller(user, root, dry_run, click.echo).remove(name)


def _request(name: str, text: str) -> None:
    @service.command(name, help=f"{text}\n\n\b\nedge-emotion service {name} --socket events.sock")
    @setting_options("socket", "format")
    def send(config: str | None, **flags: Any) -> None:
        from edge_emotion.clients.connection import Connection

        settings = settings_from(config, flags)
        with closing(Connection(settings.socket)) as connection:
            answer = connection.request(name)
        if settings.format == "jsonl":
            write_line(answer)
            return
        click.echo(f"{answer['state'].capitalize()}, {answer['time']:.0f} s in, with {answer['clients']} connected.")
        for status in answer["statuses"]:
            click.echo(printable(f"  {status['source']:<11}{status['state']:<9}{status['message']}"))


_request("status", "Show the state of the daemon, its devices, its mask and its lock-down.")
_request("pause", "Close the devices and wipe the buffers, until resume. It outlasts a restart.")
_request("resume", "Open the devices again.")
