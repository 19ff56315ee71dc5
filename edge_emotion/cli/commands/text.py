"""`edge-emotion text`"""

import sys
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.errors import InputError, SettingsError
from edge_emotion.events import TextReading
from edge_emotion.outputs.events import warn
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.privacy.policy import enforce
from edge_emotion.settings.text_files import decode_argument, read_lines

if TYPE_CHECKING:
    from edge_emotion.perception.words.reader import WordsReader


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--context", multiple=True, metavar="TEXT", help="A turn before it. Repeat for several, oldest first.")
@click.option("--explain", is_flag=True, help="Also give the words that weighed most.")
@setting_options("format", "backend", "threads", "models", "store", "min_confidence", "privacy", "strict")
def text(words: tuple[str, ...], context: tuple[str, ...], explain: bool, config: str | None, **flags: Any) -> None:
    """Read the emotion of a text, or of each line of standard input.

    It reads English. After `edge-emotion models pull languages`, it also reads German, Spanish, Portuguese,
    Russian, Hindi and Chinese.

    \b
    edge-emotion text "my card was stolen"
    edge-emotion text "it was yesterday" --context "My father died."
    edge-emotion text < sentences.txt > readings.jsonl
    """
    from rich import get_console

    from edge_emotion.outputs.text_reading import text_line
    from edge_emotion.perception.words.reader import MAX_CHARACTERS, WordsReader, check_text, text_bundle
    from edge_emotion.runtime.bundle import Bundle

    settings, turns, piped = (
        settings_from(config, flags),
        [decode_argument(turn) for turn in context],
        words in ((), ("-",)),
    )
    if settings.privacy == "aggregate":
        raise SettingsError("Privacy mode aggregate gives no reading of one text. Add --privacy local to get one.")
    for given in (" ".join(words), *turns):
        check_text(given)
    if piped and sys.stdin is None:
        raise click.UsageError("There is no text, and standard input is closed. Give the text as an argument.")
    bundle, console, failed = Bundle.of(settings), get_console(), False
    text_bundle(bundle)  # Import the runtime before the lock-down, and start its threads after.
    warn(enforce(settings, devices=False))
    reader = WordsReader.of(settings, bundle)
    if piped and sys.stdin.isatty():
        click.echo("Type a sentence on each line. Ctrl-D ends.", err=True)
    texts = read_lines(sys.stdin.buffer, MAX_CHARACTERS) if piped else [decode_argument(" ".join(words))]  # type: ignore[arg-type]
    for number, line in enumerate(texts, 1):
        reading, failed = _read(reader, line, turns, number), failed or len(line) > MAX_CHARACTERS
        weightiest = reader.weightiest(line, turns) if explain and reading.scores else None
        if settings.format == "pretty":
            console.print(text_line(reading, weightiest), soft_wrap=True)
        else:
            write_line({**reading.to_dict(), **({"weightiest": weightiest} if explain else {})})
    sys.exit(1 if failed else 0)


def _read(reader: "WordsReader", line: str, turns: list[str], number: int) -> TextReading:
    """A line that is refused still gets its result, so that the output stays in step with the input."""
    try:
        return reader.read(line, turns)
    except InputError as error:
        click.echo(f"Error: line {number}: {error}", err=True)
        return TextReading(reason="too_long")
