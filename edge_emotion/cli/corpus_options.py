"""What `evaluate` and `adapt` share: the flags that choose a corpus's rows, and its notes on standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.options import F, settings_from
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.evaluation.corpora.corpus import Selection


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """`a=b,c=d` is two pairs, and `a=b,c` is one."""
    pairs: dict[str, str] = {}
    for each in given:
        name = ""
        for part in each.split(","):
            if "=" in part:
                name, value = part.split("=", 1)
                pairs[name.strip()] = value
            elif name:
                pairs[name.strip()] += f",{part}"
            else:
                raise click.BadParameter(f"Write it as {option.metavar}, not {printable(each)}.")  # type: ignore[attr-defined]
    return pairs


def corpus_options(split_help: str) -> Callable[[F], F]:
    pair: dict[str, Any] = {"multiple": True, "callback": _pairs}
    options = [
        click.argument("manifests", metavar="MANIFEST...", nargs=-1, required=True, type=click.Path(path_type=Path)),
        click.option("--cropped", is_flag=True, help="Each picture is already a face crop, so skip the detector."),
        click.option("--split", metavar="NAME", help=split_help),
        click.option("--where", metavar="COLUMN=VALUE", help="Take only these rows. May be repeated.", **pair),
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Take this many rows, drawn at random."),
        click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For all that is drawn at random."),
        click.option(
            "--root",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="The folder that paths start from. By default, the manifest's.",
        ),
        click.option(
            "--map", metavar="THEIRS=OURS", help="Count a label as one of our seven. May be repeated.", **pair
        ),
        click.option("--column", metavar="ROLE=NAME", help="Name a column, as in label=Mood. May be repeated.", **pair),
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def selection_from(flags: dict[str, Any]) -> "Selection":
    """Takes its flags out."""
    from edge_emotion.evaluation.corpora.corpus import Selection

    return Selection(**{each.name: flags.pop(each.name) for each in fields(Selection) if each.name in flags})


def corpus_settings(config: str | None, flags: dict[str, Any]) -> Settings:
    settings = settings_from(config, flags)
    if settings.privacy == "aggregate":
        raise click.UsageError(
            "This tells of single clips, which privacy mode aggregate forbids. Pass --privacy local."
        )
    return settings


@contextmanager
def progress_bar(rows: int) -> Iterator[Callable[[float], None]]:
    """Gives a function to tell the share that is done."""
    from edge_emotion.outputs.progress import FileProgress

    with FileProgress(rows) as bar:
        yield lambda share: bar.within_file(share * rows)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(printable(note), err=True)
