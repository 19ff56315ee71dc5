"""A manifest's bytes as records: CSV as spreadsheets save it, JSON Lines, or a JSON list."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.vocabulary import plain
from edge_emotion.settings.text_files import read_text_file

MAX_BYTES = 100_000_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"

Record = tuple[str, dict[str, Any]]
"""Where it stands, such as `line 3`, and its fields by their plain names."""


def read_text(file: Path) -> str:
    return read_text_file(file, "manifest", MAX_BYTES, hint=" For one media file, use `analyze`.")


def parse_json(file: Path, text: str) -> dict[str, Any] | list[Record] | None:
    """The records of a list or of JSON Lines; one object of objects as it is; None if the text is not JSON."""
    if not re.match(r'\s*(\[\s*[{\]]|\{\s*["}])', text) and file.suffix.lower() not in (".json", ".jsonl"):
        return None
    values, decoder, space = [], json.JSONDecoder(), re.compile(r"[\s\ufeff]*")
    end, line = 0, 1
    try:
        while (start := space.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, stop = decoder.raw_decode(text, start)
            values.append((f"line {line + text.count(chr(10), end, start)}", value))
            line, end = line + text.count("\n", end, stop), stop
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON or JSON Lines: {error}. Mend that place.") from None
    if len(values) == 1:
        whole = values[0][1]
        if isinstance(whole, dict) and any(
            isinstance(each, dict) and "pseu_emotion" in each for each in whole.values()
        ):
            return whole
        if isinstance(whole, list):
            values = [(f"entry {number}", value) for number, value in enumerate(whole, 1)]
    for place, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{file}, {place}, is not an object. Each must have `path` or `text`, and `label`.")
    return [(place, {plain(name): each for name, each in value.items()}) for place, value in values]


def parse_csv(file: Path, text: str, is_header: Callable[[list[str]], bool]) -> list[Record] | None:
    """The separator is the one that gives a header. Titles above that, and blank rows, are passed over."""
    csv.field_size_limit(MAX_BYTES)
    top = list(islice(io.StringIO(text), HEADER_WITHIN_ROWS))
    for number, line in enumerate(top):
        for separator in SEPARATORS:
            header = [plain(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
            if is_header(header):
                body = text[sum(map(len, top[: number + 1])) :]
                return list(_records(file, _cells(file, body, separator, number + 1), header))
    return None


def _cells(file: Path, body: str, separator: str, above: int) -> list[tuple[int, list[str]]]:
    """Strictly, because a quote that is never closed would swallow the rows below it."""
    body = re.sub(r'" +$', '"', body, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], above + 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = above + reader.line_num + 1
    except csv.Error:
        if separator == "\t":  # Most programs write tab-separated text with no quoting.
            return [(line, cells.split("\t")) for line, cells in enumerate(body.split("\n"), above + 1)]
        raise InputError(
            f'{file}, line {line}: a quote is not closed where its cell ends. Put the whole cell in quotes, with ""'
            " for each quote in it."
        ) from None
    return rows


def _records(file: Path, rows: list[tuple[int, list[str]]], header: list[str]) -> Iterator[Record]:
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}, has more cells than the header. Put a cell that holds a separator in quotes."
            )
        repeats_header = bool(cells) and plain(cells[0]) == header[0] and list(map(plain, cells)) == header
        if any(cells) and not repeats_header:
            padded = cells[: len(header)] + [""] * (len(header) - len(cells))
            # Of two columns with one name, the first counts.
            yield (
                f"line {line}",
                {name: cell for name, cell in reversed(list(zip(header, padded, strict=True))) if name},
            )
