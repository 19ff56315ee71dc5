"""`edge-emotion report`"""

import sys

import click

from edge_emotion.cli.options import PATH, overwrite_option
from edge_emotion.outputs.jsonl import write_line

SERVICE_LOG = "/var/log/edge-emotion"


@click.command()
@click.argument("log_dirs", metavar="[LOG_DIR]...", type=PATH, nargs=-1)
@click.option("--from", "first", metavar="DAY|TIME", help="Begin here: 2026-03-01, 2026-03-01T09:00, today, yesterday.")
@click.option("--to", "last", metavar="DAY|TIME", help="End here. A day is included whole.")
@click.option("--timezone", metavar="NAME", help="Such as Europe/Berlin. By default, each device's own.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write one self-contained page with charts.")
@click.option(
    "--csv", type=PATH, metavar="FILE", help="Also write a table with a row for each hour, or each device's day."
)
@overwrite_option
@click.option(
    "--format", type=click.Choice(["pretty", "jsonl"]), help="By default, pretty on a terminal and jsonl in a pipe."
)
def report(
    log_dirs: tuple[str, ...],
    first: str | None,
    last: str | None,
    timezone: str | None,
    html: str | None,
    csv: str | None,
    overwrite: bool,
    format: str | None,
) -> None:
    """Count the visits in one or more event logs, by hour, day and week.

    It tells how many came, how long they stayed, how they looked, who left happier, and when the device was working.
    Each LOG_DIR is a daemon's log_dir, or a folder of them. By default, it is the service's, /var/log/edge-emotion.

    \b
    edge-emotion report --from today
    edge-emotion report logs/ --from 2026-03-01 --to 2026-03-31 --html march.html --csv march.csv
    edge-emotion report fleet/ --from 2026-03-02 --to 2026-03-08 --html week.html
    """
    from edge_emotion.outputs import kinds
    from edge_emotion.outputs.saving import PendingFile, check_distinct
    from edge_emotion.reports.building import build_fleet_report
    from edge_emotion.reports.local_time import parse_range, parse_timezone
    from edge_emotion.reports.log_files import log_files, log_folders
    from edge_emotion.reports.page import report_page
    from edge_emotion.reports.spreadsheet import COLUMNS, FLEET_COLUMNS, fleet_csv, report_csv
    from edge_emotion.reports.stored_totals import totals_files

    zone = parse_timezone(timezone)
    parse_range(first, last, zone)  # A mistake in the range is told before any in the logs.
    check_distinct({"--html": html, "--csv": csv})
    named = log_dirs or [SERVICE_LOG]
    folders = log_folders(named)
    is_fleet = len(folders) > 1 or not folders[0].samefile(named[0])  # A fleet may have only one device so far.
    inputs = [file for folder in folders for file in (*log_files(folder), *totals_files(folder))]
    columns, write_csv = (FLEET_COLUMNS, fleet_csv) if is_fleet else (COLUMNS, report_csv)
    context = click.get_current_context()
    wanted = ((html, kinds.VISIT_REPORT, report_page), (csv, kinds.table("table of visits", columns), write_csv))
    outputs = [
        (context.with_resource(PendingFile(path, kind, inputs, overwrite)), write)
        for path, kind, write in wanted
        if path is not None
    ]

    result = build_fleet_report(folders, first, last, zone)
    for file, write in outputs:
        file.save(write(result))
    if format == "pretty" or (format is None and sys.stdout.isatty()):
        from rich import get_console

        from edge_emotion.reports.terminal import report_tables

        get_console().print(report_tables(result, get_console().width))
    else:
        write_line(result.to_dict())
