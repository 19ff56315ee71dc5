"""`edge-emotion doctor`"""

import sys
from collections.abc import Iterable
from typing import Any

import click

from edge_emotion.cli.options import PATH, overwrite_option, setting_options, settings_from
from edge_emotion.events import Check
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.settings import Settings

REPORT_FILE = "edge-emotion-report.md"


@click.command()
@click.option("--privacy", "only_privacy", is_flag=True, help="Only show whether the lock-down holds on this machine.")
@click.option(
    "--report",
    is_flag=False,
    flag_value=REPORT_FILE,
    type=PATH,
    metavar="[FILE]",
    help=f"Also time each back end, and write a page for a bug report: FILE, or {REPORT_FILE}.",
)
@overwrite_option
@setting_options("camera", "rotate", "aspect", "mic", "format", "backend", "threads", "models", "store", "words")
def doctor(only_privacy: bool, report: str | None, overwrite: bool, config: str | None, **flags: Any) -> None:
    """Check the models, runtimes, lock-down and devices. Each failure has its remedy, and makes the exit status 1.

    \b
    edge-emotion doctor
    edge-emotion doctor --privacy
    edge-emotion doctor --report
    """
    from edge_emotion.diagnosis.checks import check_all
    from edge_emotion.privacy.probe import check_privacy

    if only_privacy and report is not None:
        raise click.UsageError("--privacy and --report cannot be used together. The report covers the lock-down.")
    settings = settings_from(config, flags, needs_source=False)
    shown: list[Check] = []
    if report is None:
        _show(check_privacy() if only_privacy else check_all(settings), settings, shown)
    else:
        _report(report, overwrite, config, settings, shown)
    sys.exit(1 if any(check.ok is False for check in shown) else 0)


def _show(checks: Iterable[Check], settings: Settings, shown: list[Check]) -> None:
    """Print each check as it comes, and add it to `shown`."""
    from edge_emotion.diagnosis.checks import verdict_line

    for check in checks:
        shown.append(check)
        if settings.format == "jsonl":
            write_line(check.to_dict())
        else:
            click.echo(printable(verdict_line(check)))


def _report(path: str, overwrite: bool, config: str | None, settings: Settings, shown: list[Check]) -> None:
    """After Ctrl-C, as when a driver hangs, the page holds what was found until then."""
    from edge_emotion.diagnosis.report.page import report_page
    from edge_emotion.diagnosis.report.trials import try_everything
    from edge_emotion.outputs import kinds
    from edge_emotion.outputs.saving import PendingFile

    with PendingFile(path, kinds.DOCTOR_REPORT, [config], overwrite) as file:
        complete = False
        try:
            _show(try_everything(settings), settings, shown)
            complete = True
        finally:
            file.save(report_page(settings, shown, complete))
            click.echo(printable(f"Wrote {path}. Read it, and attach it to your bug report."), err=True)
