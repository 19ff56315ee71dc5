"""`edge-emotion bridge`"""

import os
import re
from typing import Any

import click

from edge_emotion.cli.broker_options import broker_opener, broker_options
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.clients.address import Address
from edge_emotion.settings.environment import require
from edge_emotion.settings.fields import NAME_PATTERN

NEEDS = {"mqtt": "paho.mqtt.enums", "ros2": "cyclonedds.domain", "prometheus": "prometheus_client"}
"""The module that each bridge needs, from the extra of its name."""


@click.group()
def bridge() -> None:
    """Carry a daemon's events to other systems. Each waits for both sides, and outlasts them.

    \b
    edge-emotion bridge mqtt --socket events.sock --broker localhost:1883
    """


def _prefix(_context: object, _option: object, prefix: str) -> str:
    if not re.fullmatch(NAME_PATTERN, prefix):
        raise click.BadParameter("Use up to 64 letters, digits, - and _, which are safe in a topic.")
    return prefix


@bridge.command()
@broker_options
@click.option("--readings/--no-readings", default=True, help="Send the ten readings a second too. By default, yes.")
@click.option("--discovery/--no-discovery", default=True, help="Appear in Home Assistant. By default, yes.")
@click.option(
    "--discovery-prefix",
    default="homeassistant",
    callback=_prefix,
    metavar="NAME",
    help="If Home Assistant's is not homeassistant.",
)
@click.option("--transcripts", is_flag=True, help="Also send what may quote people: transcripts and explanations.")
@click.option("--log/--no-log", default=True, help="Send the event log to `collect`, if one runs. By default, yes.")
@setting_options("socket", "name", "site", "log_dir")
def mqtt(config: str | None, **flags: Any) -> None:
    """Publish events to an MQTT broker, and appear as a device in Home Assistant.

    Topics begin with edge-emotion/NAME, or edge-emotion/SITE/NAME. The name, the site and the log's folder are the
    daemon's, unless they are given here.

    \b
    edge-emotion bridge mqtt --socket events.sock --broker localhost:1883
    edge-emotion bridge mqtt --broker hub.example --tls --username kiosk --password-file secret.txt
    """
    require(NEEDS["mqtt"], "mqtt")
    from edge_emotion.clients.mqtt.bridge import MqttBridge, Options
    from edge_emotion.clients.relay import relay

    settings = settings_from(config, {name: flags[name] for name in ("socket", "name", "site", "log_dir")})
    open_broker = broker_opener(flags)
    options = Options(
        name=settings.name,
        site=settings.site,
        log_dir=settings.log_dir,
        discovery_prefix=flags["discovery_prefix"] if flags["discovery"] else None,
        readings=flags["readings"],
        transcripts=flags["transcripts"],
        log=flags["log"],
    )
    relay(settings.socket, lambda daemon_state: MqttBridge(daemon_state, open_broker, options), options.transcripts)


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
