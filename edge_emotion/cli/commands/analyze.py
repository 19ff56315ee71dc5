"""`edge-emotion analyze`"""

import json
import os
import sys
from collections import Counter
from dataclasses import replace
from typing import Any

import click

from edge_emotion.capture.files.folders import media_files
from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import PATH, setting_options, settings_from
from edge_emotion.errors import InputError
from edge_emotion.events import Aggregate, Failure, Summary
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.events import warn
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.privacy.aggregation import Bucket


@click.command()
@click.argument("paths", type=PATH, metavar="PATH...", nargs=-1, required=True)
@click.option("--cropped", is_flag=True, help="Each picture is already a face crop, so skip the detector.")
@click.option("--export", type=click.Choice(["merr"]), help="Print one JSON object of MERR records, not summaries.")
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw each person's timeline.")
@setting_options(
    *("format", "backend", "threads", "models", "adaptation", "store", "words", "transcripts", "explain"),
    *("min_confidence", "privacy", "strict", "rotate", "mask", "min_visitors"),
)
def analyze(
    paths: tuple[str, ...], cropped: bool, export: str | None, plot: str | None, config: str | None, **flags: Any
) -> None:
    """Give one summary for each video, audio file or picture. Folders are searched.

    \b
    edge-emotion analyze clip.mp4 photos/
    edge-emotion analyze clip.mp4 --explain --plot timeline.png
    edge-emotion analyze clips/ --words --transcripts --export merr > merr.json
    """
    from edge_emotion.api.analysis import Analyzer
    from edge_emotion.outputs.merr import MerrRecords
    from edge_emotion.outputs.plot import Timelines, draw
    from edge_emotion.outputs.progress import FileProgress
    from edge_emotion.outputs.saving import PendingFile
    from edge_emotion.tracking.summary import SummaryBuilder

    settings = settings_from(config, flags)
    if settings.privacy == "aggregate" and (export or plot):
        raise click.UsageError("Privacy mode aggregate tells nothing of one file, so it has no --export or --plot.")
    settings, pretty = replace(settings, explain=settings.explain or bool(export)), settings.format == "pretty"
    if plot and not plot.lower().endswith(".png"):
        raise click.UsageError(f"A plot is a PNG picture, so its name must end in .png, unlike {printable(plot)}.")
    plot_file = click.get_current_context().with_resource(PendingFile(plot, paths)) if plot else None
    timelines, merr = Timelines(), MerrRecords()
    warn(lock_command(settings, devices=False))
    bucket = Bucket() if settings.privacy == "aggregate" else None
    analyzer, files, failed = Analyzer(settings), [file for path in paths for file in media_files(path)], False
    files = [file for file in files if not (plot_file and isinstance(file, str) and plot_file.is_same(file))]
    with FileProgress(len(files)) as progress:
        for file in files:
            summary_builder, watch = SummaryBuilder(), timelines.take if plot else None
            try:
                result = (
                    file
                    if isinstance(file, Failure)
                    else analyzer.analyze(file, cropped, progress.within_file, summary_builder, watch)
                )
            except InputError as error:
                result = Failure(str(file), str(error))
            failed |= isinstance(result, Failure)
            timelines.end_file(result if isinstance(result, Summary) else None)
            with progress.next_file():
                if isinstance(result, Failure) or not (bucket or export):
                    _report(result, pretty or bool(export))
                elif export:
                    merr.add(result, summary_builder.movement.peak)
                elif bucket and result.label:
                    bucket.add_visitor(Counter([result.label]))
    if bucket:
        _report(bucket.result(0.0, 0.0, settings.min_visitors), pretty)
    if export:
        click.echo(json.dumps(merr.records, indent=2 if pretty else None))
    if plot_file and (timelines.lines or not os.path.exists(plot_file.path)):
        plot_file.save(draw(timelines))
    sys.exit(1 if failed else 0)


def _report(result: Summary | Failure | Aggregate, pretty: bool) -> None:
    if not pretty:
        write_line(result.to_dict())
    elif not isinstance(result, Failure):
        from rich import get_console

        from edge_emotion.outputs.terminal import aggregate_line, summary_line

        get_console().print(
            summary_line(result) if isinstance(result, Summary) else aggregate_line(result), soft_wrap=True
        )
    if isinstance(result, Failure):
        click.echo(f"Error: {printable(result.message)}", err=True)
