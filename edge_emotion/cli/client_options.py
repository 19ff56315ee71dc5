"""The options of a bridge or of the dashboard, checked now so that its unit does not fail later."""

import os
from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from edge_emotion.cli.broker_options import broker_of
from edge_emotion.cli.commands.bridge import NEEDS, bridge
from edge_emotion.cli.commands.dashboard import dashboard
from edge_emotion.clients.ros2 import discovery
from edge_emotion.daemon.systemd.client_units import Option
from edge_emotion.settings.environment import require
from edge_emotion.settings.loading import load_settings


def checked_options(name: str, arguments: Sequence[str]) -> list[Option]:
    command = bridge.commands.get(name, dashboard)
    context = command.make_context(f"edge-emotion service add {name}", list(arguments))
    if name in NEEDS:
        require(NEEDS[name], name)
    if name == "mqtt":
        broker_of(context.params)
        load_settings(name=context.params["name"], site=context.params["site"])
    if name == "ros2":
        discovery.discovery_for(context.params["network"], os.environ)
    options: list[Option] = []
    for option in command.params:
        value = context.params[str(option.name)]
        if context.get_parameter_source(str(option.name)) is ParameterSource.DEFAULT:
            continue
        if isinstance(value, bool):
            options.append(((option.opts if value else option.secondary_opts)[0], None))
        elif option.name in ("socket", "log_dir"):  # These are used in place. Other files become credentials.
            options.append((option.opts[0], os.path.abspath(value)))
        elif isinstance(option.type, click.Path) or option.metavar == "FILE":
            options.append((option.opts[0], Path(os.path.abspath(value))))
        else:
            values = value if option.multiple else [value]
            options += [(option.opts[0], str(each)) for each in values]
    return options


def inherited_variables(name: str) -> dict[str, str]:
    """The variables of this shell that limit who gets a client's messages. Its unit must keep them."""
    names = discovery.VARIABLES if name == "ros2" else ()
    return {each: os.environ[each] for each in names if os.environ.get(each)}
