"""`edge-emotion report`"""

import sys
from pathlib import Path

import click

from edge_emotion.cli.options import PATH, overwrite_option
from edge_emotion.outputs.jsonl import write_line

SERVICE_LOG = "/var/log/edge-emotion"


@click.command()
@click.argument("log_dir", type=PATH, default=SERVICE_LOG)
@click.option("--from", "first", metavar="DAY|TIME", help="Begin here: 2026-03-01, 2026-03-01T09:00, today, yesterday.")
@click.option("--to", "last", metavar="DAY|TIME", help="End here. A day is included whole.")
@click.option("--timezone", metavar="NAME", help="Such as Europe/Berlin. By default, this machine's.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write one self-contained page with charts.")
@click.option("--csv", type=PATH, metavar="FILE", help="Also write a table with a row for each hour.")
@overwrite_option
@click.option(
    "--format", type=click.Choice(["pretty", "jsonl"]), help="By default, pretty on a terminal and jsonl in a pipe."
)
def report(
    log_dir: str,
    first: str | None,
    last: str | None,
    timezone: str | None,
    html: str | None,
    csv: str | None,
    overwrite: bool,
    format: str | None,
) -> None:
    """Count the visits in the daemon's event log, by hour and day.

    It tells how many came, how long they stayed, how they looked, who left happier, and when the device was working.
    LOG_DIR is the daemon's log_dir. By default, it is the installed service's, /var/log/edge-emotion.

    \b
    edge-emotion report --from today
    edge-emotion report logs/ --from 2026-03-01 --to 2026-03-31 --html march.html --csv march.csv
    """
    from edge_emotion.outputs import kinds
    from edge_emotion.outputs.saving import PendingFile, check_distinct
    from edge_emotion.reports.building import build_report
    from edge_emotion.reports.local_time import parse_range, parse_timezone
    from edge_emotion.reports.log_files import log_files
    from edge_emotion.reports.page import report_page
    from edge_emotion.reports.spreadsheet import COLUMNS, report_csv
    from edge_emotion.reports.stored_totals import totals_files

    zone = parse_timezone(timezone)
    since, until = parse_range(first, last, zone)
    check_distinct({"--html": html, "--csv": csv})
    inputs = log_files(Path(log_dir)) + totals_files(Path(log_dir))
    context = click.get_current_context()
    wanted = ((html, kinds.VISIT_REPORT, report_page), (csv, kinds.table("table of visits", COLUMNS), report_csv))
    outputs = [
        (context.with_resource(PendingFile(path, kind, inputs, overwrite)), write)
        for path, kind, write in wanted
        if path is not None
    ]

    result = build_report(log_dir, since, until, zone)
    for file, write in outputs:
        file.save(write(result))
    if not inputs:
        click.echo("This folder holds no event log. The daemon keeps one only in the folder of its log_dir.", err=True)
    if format == "pretty" or (format is None and sys.stdout.isatty()):
        from rich import get_console

        from edge_emotion.reports.terminal import report_tables

        get_console().print(report_tables(result, get_console().width))
    else:
        write_line(result.to_dict())
