"""`edge-emotion doctor`"""

import sys
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.outputs.text import printable


@click.command()
@click.option("--privacy", "only_privacy", is_flag=True, help="Only show whether the lock-down holds on this machine.")
@setting_options("format")
def doctor(only_privacy: bool, config: str | None, **flags: Any) -> None:
    """Check this machine. Each failure comes with its remedy, and makes the exit status 1.

    \b
    edge-emotion doctor --privacy
    """
    from edge_emotion.privacy.probe import check_privacy

    settings, checks = settings_from(config, flags), check_privacy()
    for check in checks:
        if settings.format == "jsonl":
            write_line(check.to_dict())
        else:
            click.echo(printable(f"{'ok' if check.ok else 'FAILED':<8}{check.name}: {check.message}"))
    sys.exit(0 if all(check.ok for check in checks) else 1)
