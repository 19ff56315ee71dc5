"""`edge-emotion collect`"""

from typing import Any

import click

from edge_emotion.cli.broker_options import broker_opener, broker_options
from edge_emotion.cli.commands.bridge import NEEDS
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.settings.environment import require

SETTINGS = ("log_dir", "log_days", "log_megabytes", "log_totals_days", "log_transcripts", "socket_group")


@click.command()
@broker_options
@setting_options(*SETTINGS)
def collect(config: str | None, **flags: Any) -> None:
    """Gather the event logs of many devices from an MQTT broker, into a folder for each.

    Each device runs `bridge mqtt`, and its daemon keeps a log. Every event arrives once, after any outage. A folder
    begins with its device's limits, and keeps any that is given here. `report` and `dashboard` read the result.

    \b
    edge-emotion collect --broker localhost:1883 --log-dir fleet/
    """
    require(NEEDS["mqtt"], "mqtt")
    from edge_emotion.clients.fleet.collecting import collect_logs

    settings = settings_from(config, {name: flags[name] for name in SETTINGS})
    if not settings.log_dir:
        raise click.UsageError("Give --log-dir, the folder that gets a folder for each device.")
    if settings.privacy == "aggregate":
        raise click.UsageError("`collect` cannot turn visits into totals. Set privacy mode aggregate on each device.")
    collect_logs(settings, broker_opener(flags))
