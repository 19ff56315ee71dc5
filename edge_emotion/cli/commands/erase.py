"""`edge-emotion erase`"""

import math
import os
from datetime import tzinfo
from typing import TYPE_CHECKING

import click

from edge_emotion.cli.options import PATH
from edge_emotion.errors import InputError
from edge_emotion.outputs.escaping import printable

if TYPE_CHECKING:
    from edge_emotion.daemon.log_erasing import Erasure


@click.command()
@click.argument("log_dir", type=PATH)
@click.option("--from", "first", metavar="DAY|TIME", help="Begin here: 2026-03-01, 2026-03-01T09:00, today, yesterday.")
@click.option("--to", "last", metavar="DAY|TIME", help="End here. A day is included whole.")
@click.option("--timezone", metavar="NAME", help="Such as Europe/Berlin. By default, each device's own.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(log_dir: str, first: str | None, last: str | None, timezone: str | None, yes: bool) -> None:
    """Remove a stretch of time from an event log and its hourly totals, for good.

    It shows what will go, and asks first. The daemon may keep running. LOG_DIR is a log's folder, or a folder of them.

    \b
    edge-emotion erase logs/ --from 2026-03-02T14:00 --to 2026-03-02T15:00
    """
    from edge_emotion.daemon.log_erasing import Erasure
    from edge_emotion.reports.local_time import parse_range, parse_timezone
    from edge_emotion.reports.log_files import log_folders
    from edge_emotion.reports.log_settings import zone_of

    if first is None and last is None:
        raise click.UsageError("Say what to erase, with --from, --to or both.")
    chosen_zone = parse_timezone(timezone)
    planned = []
    for folder in log_folders([log_dir]):
        if not folder.is_dir():
            raise InputError(f"{folder} is one file, and its totals lie beside it. Give the log's folder.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"The event log at {folder} may not be changed by this user. Run this with sudo.")
        zone = chosen_zone or zone_of(folder)
        since, until = parse_range(first, last, zone)
        erasure = Erasure(folder, max(since or 0.0, 0.0), math.inf if until is None else until)
        click.echo("\n".join(map(printable, _preview(erasure, zone))))
        planned.append(erasure)

    if all(erasure.is_empty for erasure in planned):
        return
    if not yes:
        click.confirm("Erase this for good?", abort=True)
    done = [erasure.carry_out() for erasure in planned]
    click.echo(f"Erased. {_counts(done)}")


def _preview(erasure: "Erasure", zone: tzinfo | None) -> list[str]:
    from edge_emotion.reports.local_time import local_text
    from edge_emotion.reports.log_files import LAST_MOMENT

    def shown(moment: float) -> str:
        return local_text(min(moment, LAST_MOMENT), zone)[:19].replace("T", " ")

    since, until = erasure.stretch
    start = shown(since) if since else "its start"
    end = shown(until) if until < math.inf else "its end"
    lines = [f"{erasure.folder}, from {start} to {end} ({zone or 'local time'}):"]
    lines.append("  It holds nothing of that time." if erasure.is_empty else f"  {_counts([erasure])}")
    if erasure.hours and (min(erasure.hours)[0] < since or max(erasure.hours)[1] > until):
        whole = f"{shown(min(erasure.hours)[0])} to {shown(max(erasure.hours)[1])}"
        lines.append(f"  Totals go by the whole hour, from {whole}.")
    return lines + [f"  {file.name} cannot be read, and stays. Delete it by hand." for file in erasure.unreadable]


def _counts(erasures: list["Erasure"]) -> str:
    return (
        f"Visits: {sum(each.visits for each in erasures):,}. Events: {sum(each.events for each in erasures):,}."
        f" Hours of totals whose events have expired: {sum(len(each.hours) for each in erasures):,}."
    )
