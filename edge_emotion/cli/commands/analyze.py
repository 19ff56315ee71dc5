"""`edge-emotion analyze`"""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from edge_emotion.settings import Settings

OUTPUT_FLAGS = ("plot", "table", "utterances", "annotate", "out")
ONE_FILE_EXPORTS = ("elan", "textgrid")


@click.command()
@click.argument("paths", type=PATH, metavar="PATH...", nargs=-1, required=True)
@click.option("--cropped", is_flag=True, help="Each picture is already a face crop, so skip the detector.")
@click.option("--table", type=PATH, metavar="FILE.csv", help="Write a row for each face in each frame that is read.")
@click.option("--utterances", type=PATH, metavar="FILE.csv", help="Write a row for each utterance.")
@click.option("--annotate", type=PATH, metavar="DIR", help="Write a marked copy of each video and picture here.")
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw each person's labels, scores, valence and arousal.")
@click.option("--out", type=PATH, metavar="DIR", help="Write each file's results here, and skip those that are done.")
@click.option(
    "--export",
    "exports",
    type=click.Choice(["elan", "textgrid", "rttm", "merr"]),
    multiple=True,
    help="Print this format in place of the summaries. With --out it is written there, and may be repeated.",
)
@click.option("--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Read this many files at once.")
@overwrite_option
@setting_options(
    *("format", "backend", "threads", "models", "adaptation", "store"),
    *("words", "transcriber", "transcripts", "explain", "voice_baseline", "sound_delay"),
    *("people", "speaker_channels"),
    *("profile", "window_seconds", "min_confidence", "privacy", "strict", "rotate", "mask", "min_visitors"),
)
def analyze(
    paths: tuple[str, ...],
    cropped: bool,
    exports: tuple[str, ...],
    jobs: int,
    overwrite: bool,
    config: str | None,
    **flags: Any,
) -> None:
    """Give one summary for each video, audio file or picture. Folders are searched.

    \b
    edge-emotion analyze clip.mp4 photos/
    edge-emotion analyze clips/ --out results/ --jobs 4 --export elan
    edge-emotion analyze clips/ --profile accurate --table frames.csv --utterances speech.csv
    edge-emotion analyze clip.mp4 --annotate marked/ --plot timeline.png
    """
    outputs = {name: flags.pop(name) for name in OUTPUT_FLAGS}
    settings = settings_from(config, flags)
    settings = replace(settings, explain=settings.explain or "merr" in exports)
    found = [(file, path) for path in paths for file in _find_files(path, outputs["plot"])]
    _check_outputs(outputs, exports, jobs, settings.privacy, len(found))
    out = outputs.pop("out")
    printed_export = exports[0] if exports and not out else None
    stack = click.get_current_context().with_resource(ExitStack())
    if out or jobs > 1 or printed_export not in (None, "merr"):
        results = _read_as_batch(settings, found, stack, outputs, out, exports, jobs, cropped, overwrite, config)
    else:
        files = [file for file, _ in found]
        results = _read_in_turn(settings, files, stack, outputs, bool(exports), cropped, overwrite, config)

    pretty = settings.format == "pretty"
    bucket = Bucket() if settings.privacy == "aggregate" else None
    merr: dict[str, Any] = {}
    failed = False
    for outcome, exported in results:
        failed |= isinstance(outcome, Failure)
        if isinstance(outcome, Failure) or not (bucket or printed_export):
            _report(outcome, pretty or bool(printed_export))
        elif printed_export == "merr":
            ((name, record),) = json.loads(exported).items()
            merr[outcome.path if name in merr else name] = record
        elif printed_export:
            click.echo(exported, nl=False)
        elif bucket and outcome.label:
            bucket.add_visitor(Counter([outcome.label]))
    if bucket:
        _report(bucket.result(0.0, 0.0, settings.min_visitors), pretty)
    if printed_export == "merr":
        click.echo(json.dumps(merr, indent=2 if pretty else None))
    sys.exit(1 if failed else 0)


def _read_in_turn(
    settings: Settings,
    files: Sequence[str | Failure],
    stack: ExitStack,
    output_paths: Mapping[str, Any],
    merr: bool,
    cropped: bool,
    overwrite: bool,
    config: str | None,
) -> Iterator[tuple[Summary | Failure, bytes]]:
    """Each file's outcome, and its MERR record if that is wanted. The outputs are written as the results come."""
    from edge_emotion.api.analysis import Analyzer
    from edge_emotion.cli.analyze_outputs import AnalyzeOutputs
    from edge_emotion.outputs.merr import merr_json
    from edge_emotion.outputs.progress import FileProgress
    from edge_emotion.tracking.summary import FileSummary

    inputs = [file for file in files if isinstance(file, str)]
    outputs = AnalyzeOutputs(settings, inputs, stack, **output_paths, overwrite=overwrite, config=config)
    warn(lock_command(settings, devices=False))
    analyzer = Analyzer(settings)

    def read(path: str) -> tuple[Summary | Failure, bytes]:
        fold = FileSummary()
        try:
            for result in analyzer.read(path, outputs.wanted, cropped, fold, progress.within_file):
                outputs.take(result)
        except InputError as error:
            return Failure(path, str(error)), b""
        assert isinstance(result, Summary)
        return result, merr_json(result, fold.main.movement.peak) if merr else b""

    progress = stack.enter_context(FileProgress(len(files)))
    for file in files:
        outcome = (file, b"") if isinstance(file, Failure) else read(file)
        with progress.next_file():
            yield outcome
    progress.stop()
    outputs.save()


def _read_as_batch(
    settings: Settings,
    found: Sequence[tuple[str | Failure, str]],
    stack: ExitStack,
    output_paths: Mapping[str, Any],
    out: str | None,
    exports: Sequence[str],
    jobs: int,
    cropped: bool,
    overwrite: bool,
    config: str | None,
) -> Iterator[tuple[Summary | Failure, bytes]]:
    """Each file's outcome, and its export if that is to be printed. `found` has each file with the path it is under."""
    from edge_emotion.batch.reading import EXPORTS, FRAMES, UTTERANCES
    from edge_emotion.cli.analyze_batch import AnalyzeBatch
    from edge_emotion.cli.analyze_outputs import FRAME_TABLE, UTTERANCE_TABLE
    from edge_emotion.outputs.progress import FileProgress
    from edge_emotion.outputs.saving import PendingFile

    found_in = {file: os.path.dirname(file) if file == path else path for file, path in found if isinstance(file, str)}
    read = [*found_in, config, settings.adaptation]
    wanted = ((FRAMES, output_paths["table"], FRAME_TABLE), (UTTERANCES, output_paths["utterances"], UTTERANCE_TABLE))
    tables = {end: stack.enter_context(PendingFile(path, kind, read, overwrite)) for end, path, kind in wanted if path}
    batch = AnalyzeBatch(settings, found_in, stack, tables, out, exports, jobs, cropped, overwrite)
    warn(lock_command(settings, devices=False))
    yield from ((file, b"") for file, _ in found if isinstance(file, Failure))
    progress = stack.enter_context(FileProgress(len(found_in), threaded=False))
    for results in batch:
        with progress.next_file():
            yield results.outcome, results.contents.get(EXPORTS[exports[0]], b"") if exports else b""
    progress.stop()
    if batch.batch.skipped:
        click.echo(f"{batch.batch.skipped} of {len(found_in)} files were done already.", err=True)


def _check_outputs(outputs: dict[str, str | None], exports: Sequence[str], jobs: int, privacy: str, files: int) -> None:
    from edge_emotion.outputs.saving import check_distinct

    for name, value in {**outputs, "export": exports[0] if exports else None}.items():
        if value is not None and privacy == "aggregate":
            raise click.UsageError(
                f"Privacy mode aggregate tells nothing of one file, so it has no --{name}. Choose --privacy local."
            )
        if value == "":
            raise click.UsageError(f"--{name} was given an empty path. Name where it is to go.")
    if (plot := outputs["plot"]) and not plot.lower().endswith(".png"):
        raise click.UsageError(f"A plot is a PNG picture, so its name must end in .png, unlike {printable(plot)}.")
    check_distinct({f"--{name}": path for name, path in outputs.items()})
    if not outputs["out"] and len(set(exports)) > 1:
        raise click.UsageError("Only one format can be printed. Add --out DIR to get several.")
    if not outputs["out"] and files > 1 and exports and exports[0] in ONE_FILE_EXPORTS:
        raise click.UsageError(f"--export {exports[0]} gives a file for each recording. Add --out DIR for them.")
    if (plot or outputs["annotate"]) and (outputs["out"] or jobs > 1 or set(exports) - {"merr"}):
        raise click.UsageError(
            "--plot and --annotate cannot be used with --out, --jobs or this --export. Run the command again for"
            " them. --out draws a plot of each file by itself."
        )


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
