"""`edge-emotion bridge`"""

import os
import re
import socket
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.clients.address import LOOPBACK_HOSTS, Address, parse_address
from edge_emotion.settings.environment import require

FILE = click.Path(dir_okay=False)
NEEDS = {"mqtt": "paho.mqtt.enums", "ros2": "cyclonedds.domain", "prometheus": "prometheus_client"}
"""The module that each bridge needs, from the extra of its name."""


@click.group()
def bridge() -> None:
    """Carry a daemon's events to other systems. Each waits for both sides, and outlasts them.

    \b
    edge-emotion bridge mqtt --socket events.sock --broker localhost:1883
    """


def _name(_context: object, _option: object, name: str | None) -> str:
    if name is None:
        return re.sub(r"[^A-Za-z0-9_-]", "-", socket.gethostname().split(".")[0]) or "device"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise click.BadParameter("Use up to 64 letters, digits, - and _, which are safe in a topic.")
    return name


def broker_of(flags: dict[str, Any]) -> tuple[Address, bool]:
    """Where it is, and whether TLS is wanted."""
    for given, needed in (("password_file", "username"), ("key_file", "cert_file")):
        if flags[given] and not flags[needed]:
            raise click.UsageError(f"--{given} needs --{needed} too.".replace("_", "-"))
    scheme, place = re.findall(r"(?is)^\s*(mqtts?://)?(.*)", flags["broker"])[0]
    secure = bool(flags["tls"] or flags["ca_file"] or flags["cert_file"] or scheme.lower() == "mqtts://")
    return parse_address(place, 8883 if secure else 1883), secure


@bridge.command()
@click.option("--broker", required=True, metavar="HOST:PORT", help="The port is 1883 if left out, or 8883 with TLS.")
@click.option("--name", callback=_name, help="Topics begin with edge-emotion/NAME. By default, the host's name.")
@click.option("--username", help="Log in as this user.")
@click.option("--password-file", type=FILE, help="A file that holds that user's password.")
@click.option("--tls", is_flag=True, help="Encrypt, and check the broker. Each of the next three turns it on too.")
@click.option("--ca-file", type=FILE, help="Trust this authority, in place of the system's.")
@click.option("--cert-file", type=FILE, help="This device's own certificate.")
@click.option("--key-file", type=FILE, help="That certificate's key, if it is in a file of its own.")
@click.option("--readings/--no-readings", default=True, help="Send the ten readings a second too. By default, yes.")
@click.option("--discovery/--no-discovery", default=True, help="Appear in Home Assistant. By default, yes.")
@click.option(
    "--discovery-prefix",
    default="homeassistant",
    callback=_name,
    metavar="NAME",
    help="If Home Assistant's is not homeassistant.",
)
@click.option("--transcripts", is_flag=True, help="Also send what may quote people: transcripts and explanations.")
@setting_options("socket")
def mqtt(config: str | None, socket: str | None, **flags: Any) -> None:
    """Publish events to an MQTT broker, and appear as a device in Home Assistant.

    \b
    edge-emotion bridge mqtt --socket events.sock --broker localhost:1883
    edge-emotion bridge mqtt --broker hub.example --tls --username kiosk --password-file secret.txt
    """
    require(NEEDS["mqtt"], "mqtt")
    from edge_emotion.clients.mqtt.bridge import MqttBridge
    from edge_emotion.clients.mqtt.broker import Broker
    from edge_emotion.clients.mqtt.credentials import read_password, tls_context
    from edge_emotion.clients.relay import relay, say

    (address, secure), path = broker_of(flags), settings_from(config, {"socket": socket}).socket
    password = read_password(flags["password_file"]) if flags["password_file"] else None
    tls = tls_context(flags["ca_file"], flags["cert_file"], flags["key_file"]) if secure else None
    if not secure and address.host not in LOOPBACK_HOSTS:
        say("Without --tls, anyone on the way to the broker can read all that is sent.")
    broker = Broker(address, flags["name"], flags["username"] and (flags["username"], password), tls)
    prefix = flags["discovery_prefix"] if flags["discovery"] else None
    relay(
        path,
        lambda daemon_state: MqttBridge(daemon_state, broker, flags["name"], prefix, flags["readings"]),
        flags["transcripts"],
    )


@bridge.command()
@click.option(
    "--domain", type=click.IntRange(0, 232), default=0, envvar="ROS_DOMAIN_ID", help="By default, ROS_DOMAIN_ID or 0."
)
@click.option(
    "--network/--localhost-only",
    default=False,
    help="Let other machines subscribe, as far as ROS's variables allow. By default, stay on this one.",
)
@click.option("--frame-id", default="camera", metavar="NAME", help="For the messages' headers. By default, camera.")
@setting_options("socket")
def ros2(config: str | None, socket: str | None, domain: int, network: bool, frame_id: str) -> None:
    """Publish faces, voices and their expressions on the ROS4HRI topics. It needs no ROS installed.

    \b
    edge-emotion bridge ros2 --socket events.sock
    edge-emotion bridge ros2 --network
    """
    require(NEEDS["ros2"], "ros2")
    from edge_emotion.clients.relay import relay
    from edge_emotion.clients.ros2.bridge import Ros2Bridge
    from edge_emotion.clients.ros2.discovery import discovery_for

    if not frame_id.isprintable():
        raise click.BadParameter("Use printable characters.", param_hint="--frame-id")
    path = settings_from(config, {"socket": socket}).socket
    discovery = discovery_for(network, os.environ)
    relay(path, lambda daemon_state: Ros2Bridge(daemon_state, domain, discovery, frame_id))


@bridge.command()
@click.option("--host", default="127.0.0.1", help="The address to serve on. By default, this machine alone.")
@click.option("--port", type=click.IntRange(0, 65535), default=9477, help="By default 9477; 0 takes a free one.")
@setting_options("socket")
def prometheus(config: str | None, socket: str | None, host: str, port: int) -> None:
    """Serve rates, latency, drops and device states for Prometheus. Nothing is about one person.

    \b
    edge-emotion bridge prometheus --socket events.sock --port 9477
    """
    require(NEEDS["prometheus"], "prometheus")
    from edge_emotion.clients.prometheus import PrometheusBridge
    from edge_emotion.clients.relay import relay

    relay(
        settings_from(config, {"socket": socket}).socket,
        lambda daemon_state: PrometheusBridge(daemon_state, Address(host, port)),
    )
