"""`edge-emotion evaluate`"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.corpus_options import corpus_options, corpus_settings, print_notes, progress_bar, selection_from
from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import overwrite_option, setting_options
from edge_emotion.evaluation.degradation.kinds import KINDS, parse_degradation
from edge_emotion.outputs.events import warn
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.evaluation.corpora.corpus import Selection

_KINDS = "; ".join(f"{name}={kind.default:g} ({kind.unit})" for name, kind in KINDS.items())


@click.command()
@corpus_options("Take only this split, such as test. By default, all rows.")
@click.option("--own-labels", is_flag=True, help="Answer in the corpus's own labels, such as sentiments or intents.")
@click.option("--texts", type=click.Path(path_type=Path), metavar="FILE", help="Transcripts for MME-Emotion questions.")
@click.option("--by", metavar="COLUMN,...", multiple=True, help="Score each group of these columns, and the gaps.")
@click.option("--live", is_flag=True, help="Score the label that `stream` shows, and not each file's summary.")
@click.option(
    "--degrade",
    metavar="KIND=STRENGTH,...",
    multiple=True,
    is_flag=False,
    flag_value="all",
    help=f"Make the media worse, and show the loss. The kinds, with their defaults: {_KINDS}. Alone, all at once"
    " but place and talker.",
)
@click.option("--place", metavar="FILE", help="A recording of a busy place, to mix in with --degrade place.")
@click.option("--report", metavar="FILE.html", help="Write one self-contained page with plots.")
@click.option("--answers", metavar="FILE.json", help="Write each row's answer, in MME-Emotion's format.")
@click.option("--scores", metavar="FILE.csv", help="Write each row's true label, answer and scores as a table.")
@overwrite_option
@setting_options(
    *("format", "backend", "threads", "models", "adaptation", "store", "words", "transcriber"),
    *("min_confidence", "profile", "privacy", "strict", "rotate", "mask"),
)
def evaluate(
    manifests: tuple[Path, ...],
    cropped: bool,
    by: tuple[str, ...],
    live: bool,
    degrade: tuple[str, ...],
    place: str | None,
    report: str | None,
    answers: str | None,
    scores: str | None,
    overwrite: bool,
    config: str | None,
    **flags: Any,
) -> None:
    """Score the product on a labelled corpus.

    MANIFEST is a CSV or JSON Lines file with `path` or `text`, and `label`; a folder with a folder for each label;
    annotations of the MERR data set; MME-Emotion questions; or, to score replies, the dialogues of AvaMERG or
    EmpatheticDialogues.

    \b
    edge-emotion evaluate clips.csv --split test --by sex,language --scores scores.csv
    edge-emotion evaluate clips.csv --degrade noise=10,dark --report report.html
    edge-emotion evaluate clips.csv --live --degrade reverb,place=10 --place cafe.wav
    edge-emotion evaluate ER_Wild.json --root videos/ --answers answers.json
    """
    from edge_emotion.evaluation import dialogues, scoring
    from edge_emotion.evaluation.corpora.corpus import read_corpus
    from edge_emotion.evaluation.evaluating import evaluate_corpus
    from edge_emotion.evaluation.report import notes, terminal
    from edge_emotion.evaluation.report.page import page
    from edge_emotion.evaluation.score_table import score_table
    from edge_emotion.outputs import kinds
    from edge_emotion.outputs.saving import PendingFile

    selection = selection_from(flags)
    strengths = parse_degradation(("place", *degrade) if place else degrade)
    wanted = ((report, kinds.EVALUATION_REPORT), (answers, kinds.ANSWERS), (scores, kinds.SCORES))
    outputs = [(path, kind) for path, kind in wanted if path]
    settings = corpus_settings(config, flags)
    if any(map(dialogues.is_dialogues, manifests)) and not selection.column:
        if manifests[1:] or any((by, live, strengths, outputs, selection.where, selection.map)):
            raise click.UsageError(
                "For dialogues, give one file or folder, and only --split and --limit to choose rows."
            )
        return _evaluate_replies(manifests[0], selection, settings)
    if len({Path(path).resolve() for path, _ in outputs}) < len(outputs):
        raise click.UsageError("Two of --report, --answers and --scores name the same file. Give each its own.")
    groups = [name.strip() for each in by for name in each.split(",") if name.strip()]
    inputs = [*manifests, selection.texts, place, config, settings.adaptation]
    with ExitStack() as stack:
        pending = {path: stack.enter_context(PendingFile(path, kind, inputs, overwrite)) for path, kind in outputs}
        warn(lock_command(settings, devices=False))
        corpus = read_corpus(manifests, selection, with_empty=live)
        print_notes(early := list(notes.mixed_splits(corpus.rows)))
        with progress_bar(len(corpus.rows)) as progress:
            result, outcomes = evaluate_corpus(
                corpus, settings, cropped, groups, strengths, selection.seed, progress, place, live
            )
        result |= {
            "manifests": list(map(str, manifests)),
            "options": _options(selection, settings, cropped=cropped, live=live, place=place),
        }
        if report:
            pending[report].save(page(result, outcomes))
        if answers:
            pending[answers].save(json.dumps(scoring.answer_file(corpus, outcomes), indent=1) + "\n")
        if scores:
            pending[scores].save(score_table(corpus, outcomes))
    if settings.format == "pretty":
        terminal.show(terminal.evaluation_sheets(result))
    else:
        write_line(result)
    print_notes(result["notes"][len(early) :])


def _options(selection: "Selection", settings: Settings, **flags: object) -> dict[str, Any]:
    """What it takes to get the same figures again."""
    names = ("models", "adaptation", "words", "min_confidence", "profile", "rotate", "mask")
    asked = {**vars(selection), **flags, **{name: getattr(settings, name) for name in names}}
    return {name: str(value) if isinstance(value, Path) else value for name, value in asked.items() if value}


def _evaluate_replies(path: Path, selection: "Selection", settings: Settings) -> None:
    from edge_emotion.evaluation.dialogues import dialogue_lines, evaluate_dialogues

    warn(lock_command(settings, devices=False))
    with progress_bar(100) as progress:
        result = evaluate_dialogues(path, settings, selection.split, selection.limit, progress)
    if settings.format == "pretty":
        click.echo("\n".join(dialogue_lines(result)))
    else:
        write_line(result)
    print_notes(result["notes"])
