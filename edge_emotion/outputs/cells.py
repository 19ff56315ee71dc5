"""Rows of CSV that open the same in pandas, R and a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from edge_emotion.outputs.escaping import spreadsheet_text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell, and text stays text."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # The one spelling that all three read as a truth value.
    return spreadsheet_text(value) if isinstance(value, str) else value
