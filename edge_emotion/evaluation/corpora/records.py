"""Reads a corpus's file as records: CSV as spreadsheets save it, JSON Lines, or a JSON list."""

import csv
import importlib.util
import json
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.vocabulary import plain
from edge_emotion.settings.text_files import read_text_file

MAX_BYTES = 100_000_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"

Record = tuple[str, dict[str, Any]]
"""A record's place, such as `line 3`, and its fields by their plain names."""


class CorpusFile:
    """One text file of a corpus. `is_header` tells the header of a table, in plain names, from a title above it."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool] = bool) -> None:
        self.path = path
        self.text = read_text_file(path, "manifest", MAX_BYTES, hint=" For one media file, use `analyze`.")
        self._is_header = is_header

    @cached_property
    def is_json(self) -> bool:
        starts_as_json = re.match(r'\s*(\[\s*[{\]]|\{\s*["}])', self.text)
        return bool(starts_as_json) or self.path.suffix.lower() in (".json", ".jsonl")

    @cached_property
    def json_values(self) -> list[tuple[str, Any]]:
        """The entries of a JSON list, or else the values that follow each other in the file, each with its place."""
        values = list(_json_values(self.path, self.text))
        if len(values) == 1 and isinstance(values[0][1], list):
            return [(f"entry {number}", value) for number, value in enumerate(values[0][1], 1)]
        return values

    @cached_property
    def records(self) -> list[Record] | None:
        """The JSON objects, or the rows of the table. None for a table without a header."""
        if not self.is_json:
            return self.table()
        for place, value in self.json_values:
            if not isinstance(value, dict):
                raise InputError(
                    f"{self.path}, {place}, is not an object. Each must have `path` or `text`, and `label`."
                )
        return [(place, {plain(name): each for name, each in value.items()}) for place, value in self.json_values]

    def has_fields(self, *names: str) -> bool:
        """Whether the first record has all of these fields."""
        return any(fields.keys() >= set(names) for _, fields in (self.records or [])[:1])

    def table(self, quoted: bool = True) -> list[Record] | None:
        """The rows below the header. The separator is the one that gives a header; titles above it are skipped.

        Without `quoted`, a quote is a character like any other, and cells beyond the header's are dropped.
        """
        lines = [line.rstrip(" ") + "\n" for line in self.text.split("\n")]
        for index, line in enumerate(lines[:HEADER_WITHIN_ROWS]):
            for separator in SEPARATORS:
                header = [
                    plain(cell) for cell in next(_csv().reader([line], delimiter=separator, skipinitialspace=True))
                ]
                if self._is_header(header):
                    read_rows = self._quoted_rows if quoted else self._unquoted_rows
                    return list(self._records(read_rows(lines, index + 1, separator, len(header)), header))
        return None

    def _quoted_rows(self, lines: list[str], first: int, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's line number and cells. A quote that is never closed must not swallow the rows below."""
        while first < len(lines):
            rest = map(lines.__getitem__, range(first, len(lines)))
            reader = _csv().reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except _csv().Error:
                cells = None
            taken = lines[first : first + reader.line_num]
            if separator == "\t" and (cells is None or _joins_whole_rows(taken, width)):
                # Many programs write tab-separated text with no quoting, so this row's quote is part of its text.
                taken = taken[:1]
                cells = taken[0].split("\t")
            if cells is None:
                raise InputError(
                    f"{self.path}, line {first + 1}: a quote is not closed where its cell ends. Put the whole cell in"
                    ' quotes, with "" for each quote in it.'
                )
            yield first + 1, cells
            first += len(taken)

    @staticmethod
    def _unquoted_rows(lines: list[str], first: int, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
        reader = _csv().reader(lines[first:], delimiter=separator, quoting=csv.QUOTE_NONE)
        return ((number, cells[:width]) for number, cells in enumerate(reader, first + 1))

    def _records(self, rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[Record]:
        """Name the cells. Blank rows are skipped, and so is a repeated header, as where exports were joined."""
        for line, cells in rows:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise InputError(
                    f"{self.path}, line {line}, has more cells than the header."
                    " Put a cell that holds a separator in quotes."
                )
            if not any(cells) or (plain(cells[0]) == header[0] and list(map(plain, cells)) == header):
                continue
            padded = cells[: len(header)] + [""] * (len(header) - len(cells))
            # Of two columns with one name, the first counts.
            named = reversed(list(zip(header, padded, strict=True)))
            yield f"line {line}", {name: cell for name, cell in named if name}


def _joins_whole_rows(lines: list[str], width: int) -> bool:
    """Whether two stray quotes enclose these lines. A cell of several lines would share one row's tabs among them."""
    return len(lines) > 1 and min(lines[0].count("\t"), lines[-1].count("\t")) >= width - 1


@cache
def _csv() -> Any:
    """Load a private instance of the standard `csv` parser, whose limit on a cell we may raise.

    `csv.field_size_limit` would change that limit for the program that hosts us too.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_BYTES)
    return module


def _json_values(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder()
    next_value = re.compile(r"[^\s\ufeff]")
    line = 1
    start = end = 0
    while found := next_value.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON or JSON Lines: {error}. Correct that place.") from None
        yield f"line {line}", value
