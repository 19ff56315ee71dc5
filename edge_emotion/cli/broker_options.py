"""How `bridge mqtt` and `collect` are told where the MQTT broker is, and how to log in."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.options import F
from edge_emotion.clients.address import LOOPBACK_HOSTS, Address, parse_address

if TYPE_CHECKING:
    from edge_emotion.clients.mqtt.broker import Broker

FILE = click.Path(dir_okay=False)
_OPTIONS = (
    click.option(
        "--broker", required=True, metavar="HOST:PORT", help="The port is 1883 if left out, or 8883 with TLS."
    ),
    click.option("--username", help="Log in as this user."),
    click.option("--password-file", type=FILE, help="A file that holds that user's password."),
    click.option("--tls", is_flag=True, help="Encrypt, and check the broker. The next three turn it on too."),
    click.option("--ca-file", type=FILE, help="Trust this authority, in place of the system's."),
    click.option("--cert-file", type=FILE, help="This device's own certificate."),
    click.option("--key-file", type=FILE, help="That certificate's key, if it is in a file of its own."),
)


def broker_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def broker_of(flags: dict[str, Any]) -> tuple[Address, bool]:
    """Where it is, and whether TLS is wanted."""
    for given, needed in (("password_file", "username"), ("key_file", "cert_file")):
        if flags[given] and not flags[needed]:
            raise click.UsageError(f"--{given} needs --{needed} too.".replace("_", "-"))
    scheme, place = re.findall(r"(?is)^\s*(mqtts?://)?(.*)", flags["broker"])[0]
    secure = bool(flags["tls"] or flags["ca_file"] or flags["cert_file"] or scheme.lower() == "mqtts://")
    return parse_address(place, 8883 if secure else 1883), secure


def broker_opener(flags: dict[str, Any]) -> Callable[[str], "Broker"]:
    """Check the flags and read their files. The result makes a connection under a name."""
    from edge_emotion.clients.mqtt.broker import Broker
    from edge_emotion.clients.mqtt.credentials import read_password, tls_context
    from edge_emotion.clients.relay import print_note

    address, secure = broker_of(flags)
    password = read_password(flags["password_file"]) if flags["password_file"] else None
    login = (flags["username"], password) if flags["username"] else None
    tls = tls_context(flags["ca_file"], flags["cert_file"], flags["key_file"]) if secure else None
    if not secure and address.host not in LOOPBACK_HOSTS:
        print_note("Without --tls, anyone on the way to the broker can read all that is sent.")
    return lambda name: Broker(address, name, login, tls)
