"""`edge-emotion analyze`"""

import json
import os
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import click

from edge_emotion.capture.files.folders import media_files
from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import PATH, overwrite_option, setting_options, settings_from
from edge_emotion.errors import InputError
from edge_emotion.events import Aggregate, Failure, Summary
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.events import warn
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.privacy.aggregation import Bucket

OUTPUT_FLAGS = ("plot", "table", "utterances", "annotate")


@click.command()
@click.argument("paths", type=PATH, metavar="PATH...", nargs=-1, required=True)
@click.option("--cropped", is_flag=True, help="Each picture is already a face crop, so skip the detector.")
@click.option("--table", type=PATH, metavar="FILE.csv", help="Write a row for each face in each frame that is read.")
@click.option("--utterances", type=PATH, metavar="FILE.csv", help="Write a row for each utterance.")
@click.option("--annotate", type=PATH, metavar="DIR", help="Write a marked copy of each video and picture here.")
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw each person's labels, scores, valence and arousal.")
@click.option("--export", type=click.Choice(["merr"]), help="Print records as in the MERR data set, not summaries.")
@overwrite_option
@setting_options(
    *("format", "backend", "threads", "models", "adaptation", "store"),
    *("words", "transcriber", "transcripts", "explain", "voice_baseline", "sound_delay"),
    *("profile", "window_seconds", "min_confidence", "privacy", "strict", "rotate", "mask", "min_visitors"),
)
def analyze(
    paths: tuple[str, ...], cropped: bool, export: str | None, overwrite: bool, config: str | None, **flags: Any
) -> None:
    """Give one summary for each video, audio file or picture. Folders are searched.

    \b
    edge-emotion analyze clip.mp4 photos/
    edge-emotion analyze clips/ --profile accurate --table frames.csv --utterances speech.csv
    edge-emotion analyze clip.mp4 --annotate marked/ --plot timeline.png
    edge-emotion analyze clips/ --words --transcripts --export merr > merr.json
    """
    from edge_emotion.api.analysis import Analyzer
    from edge_emotion.cli.analyze_outputs import AnalyzeOutputs
    from edge_emotion.outputs.merr import MerrRecords
    from edge_emotion.outputs.progress import FileProgress
    from edge_emotion.tracking.summary import FileSummary

    output_paths = {name: flags.pop(name) for name in OUTPUT_FLAGS}
    settings = settings_from(config, flags)
    settings = replace(settings, explain=settings.explain or bool(export))
    pretty = settings.format == "pretty"
    _check_outputs({"export": export, **output_paths}, settings.privacy)
    files = [file for path in paths for file in _find_files(path, output_paths["plot"])]
    stack = click.get_current_context().with_resource(ExitStack())
    inputs = [file for file in files if isinstance(file, str)]
    outputs = AnalyzeOutputs(settings, inputs, stack, **output_paths, overwrite=overwrite, config=config)
    warn(lock_command(settings, devices=False))

    analyzer = Analyzer(settings)
    bucket = Bucket() if settings.privacy == "aggregate" else None
    merr = MerrRecords()
    failed = False

    def read(path: str, fold: FileSummary) -> Summary | Failure:
        try:
            for result in analyzer.read(path, outputs.wanted, cropped, fold, progress.within_file):
                outputs.take(result)
        except InputError as error:
            return Failure(path, str(error))
        assert isinstance(result, Summary)
        return result

    with FileProgress(len(files)) as progress:
        for file in files:
            fold = FileSummary()
            result = file if isinstance(file, Failure) else read(file, fold)
            failed |= isinstance(result, Failure)
            with progress.next_file():
                if isinstance(result, Failure) or not (bucket or export):
                    _report(result, pretty or bool(export))
                elif export:
                    merr.add(result, fold.main.movement.peak)
                elif bucket and result.label:
                    bucket.add_visitor(Counter([result.label]))
    if bucket:
        _report(bucket.result(0.0, 0.0, settings.min_visitors), pretty)
    if export:
        click.echo(json.dumps(merr.records, indent=2 if pretty else None))
    outputs.save()
    sys.exit(1 if failed else 0)


def _check_outputs(outputs: dict[str, str | None], privacy: str) -> None:
    for name, value in outputs.items():
        if value is not None and privacy == "aggregate":
            raise click.UsageError(
                f"Privacy mode aggregate tells nothing of one file, so it has no --{name}. Choose --privacy local."
            )
        if value == "":
            raise click.UsageError(f"--{name} was given an empty path. Name where it is to go.")
    if (plot := outputs["plot"]) and not plot.lower().endswith(".png"):
        raise click.UsageError(f"A plot is a PNG picture, so its name must end in .png, unlike {printable(plot)}.")


def _find_files(path: str, plot: str | None) -> list[str | Failure]:
    """A file that is named is read. A search of a folder passes over our own outputs, unless it finds no others."""
    from edge_emotion.outputs import kinds

    def is_output(file: str | Failure) -> bool:
        if isinstance(file, Failure):
            return False
        is_the_plot = plot is not None and os.path.realpath(file) == os.path.realpath(plot)
        return is_the_plot or kinds.PLOT.describes(file) or kinds.ANY_MARKED_COPY.describes(file)

    files = list(media_files(path))
    return [file for file in files if not is_output(file)] or files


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
