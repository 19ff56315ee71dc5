"""A user's own soft-labelled sentences, as JSON Lines or CSV, with fields that they name."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.events import LABELS
from edge_emotion.perception.words.heads import FINE
from edge_emotion.settings.text_files import read_text_file
from tools.text.examples import Example, example
from tools.text.meanings import from_fine

ROLES = ("text", "labels", "context")
MAX_BYTES = 500_000_000


def _records(file: Path) -> Iterator[tuple[int, Any]]:
    content = read_text_file(file, "file", MAX_BYTES)
    if content.lstrip().startswith("{"):
        yield from ((number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip())
        return
    separator = max(",;\t", key=content.partition("\n")[0].count)
    rows = csv.DictReader(io.StringIO(content, newline=""), delimiter=separator, restval="")
    yield from ((rows.line_num, row) for row in rows if any(row.values()))


def _strengths(said: Any) -> dict[str, float]:
    """From {"joy": 0.8}, ["joy", "relief"], or a cell such as `joy:0.8; relief`."""
    if isinstance(said, str):
        said = json.loads(said) if said.lstrip()[:1] in ("{", "[") else re.split(r"[;|]|,(?!\d)", said)
    pairs = said.items() if isinstance(said, Mapping) else (each.partition(":")[::2] for each in said if each.strip())
    found = {name.strip().lower(): float(str(value).replace(",", ".").strip() or 1) for name, value in pairs}
    if not found or not all(0 <= value <= 1 for value in found.values()):
        raise ValueError("it needs at least one label, and strengths from 0 to 1")
    return found


def _example(record: Mapping[str, Any], fields: Mapping[str, str]) -> Example:
    record = {str(key).strip().lower(): value for key, value in record.items()}
    text, labels, context = (fields.get(role, role).lower() for role in ROLES)
    columns = {name: record[name] or 0 for name in (*FINE, *LABELS) if name in record}
    if text not in record or not (labels in record or columns):
        missing = "text" if text not in record else "labels"
        raise ValueError(f"its fields are {', '.join(record)}; name one with --field {missing}=NAME")
    strengths, before = _strengths(record.get(labels, columns)), record.get(context) or ()
    turns = before.splitlines() if isinstance(before, str) else before
    if set(strengths) <= set(FINE):
        return example(record[text], "own", turns, 1, **from_fine(strengths))
    if set(strengths) <= set(LABELS):
        return example(record[text], "own", turns, emotion=strengths)
    raise ValueError(f"its labels ({', '.join(strengths)}) must all be of GoEmotions' 28, or all of our seven")


def read_own(file: Path, fields: Mapping[str, str]) -> list[Example]:
    """`fields` gives the file's name for any of ROLES."""
    examples, number = [], 0
    try:
        for number, record in _records(file):  # noqa: B007
            examples.append(_example(json.loads(record) if isinstance(record, str) else record, fields))
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, csv.Error) as error:
        raise InputError(f"Line {number} of {file} cannot be used: {error}.") from None
    if not examples:
        raise InputError(f"{file} has no rows. It needs a text and its labels on each line.")
    return examples
