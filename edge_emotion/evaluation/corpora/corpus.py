"""Read a corpus in any of its formats, and choose the rows to score. Every row that is left out is counted."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge_emotion.errors import InputError, SettingsError
from edge_emotion.evaluation.corpora.formats import read_rows
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.selection import Selection
from edge_emotion.evaluation.corpora.vocabulary import label_map, meaning, plain, split_name
from edge_emotion.events import LABELS

MAX_OWN_LABELS = 100
NOBODY = "nobody"
"""The label of a recording with nobody at the device."""


@dataclass(frozen=True)
class Corpus:
    """The rows to score, and a count of those that were left out."""

    rows: list[Row]
    """Those to read. Each has its `truth`."""
    missing: list[Row]
    unlabelled: int
    inexpressible: dict[str, int]
    """Rows whose label is none of the seven, by label."""
    not_selected: int
    label_map: dict[str, str]
    """Each label as written, and what it was taken for."""
    empty: tuple[Row, ...] = ()
    """Recordings with nobody at the device, if they were asked for."""


def read_corpus(paths: Sequence[Path], selection: Selection | None = None, with_empty: bool = False) -> Corpus:
    """Read one or more manifests or folders as one corpus. `with_empty` sets the rows of `NOBODY` apart."""
    selection = selection or Selection()
    mapped = label_map(selection.map)
    everything = [row for path in paths for row in read_rows(path, selection)]
    if not everything:
        raise InputError(f"{', '.join(map(str, paths))} has no rows. Add a row for each clip or text.")
    chosen = _chosen(everything, selection)
    empty = [row for row in chosen if with_empty and row.path and meaning(row.label, mapped) == NOBODY]
    chosen = [row for row in chosen if row not in empty] if empty else chosen
    if selection.own_labels:
        chosen = _with_own_labels(chosen)
    labelled = []
    labels_read: dict[str, str] = {}
    for row in chosen:
        parts = {
            part.strip(): meaning(part, mapped) for part in (re.split("[,;]", row.label) if row.joiner else [row.label])
        }
        labels_read |= {
            written: label for written, label in parts.items() if label and (row.choices or label in LABELS)
        }
        if truth := tuple(dict.fromkeys(filter(None, parts.values()))):
            labelled.append(replace(row, truth=truth))
    fit = [row for row in labelled if row.choices or row.truth[0] in LABELS]
    present = [row for row in fit if not row.missing]
    drawn = random.Random(selection.seed).sample(
        range(len(present)), min(selection.limit or len(present), len(present))
    )
    return Corpus(
        rows=[present[index] for index in sorted(drawn)],
        missing=[row for row in fit if row.missing],
        unlabelled=len(chosen) - len(labelled),
        inexpressible=dict(
            Counter(r.truth[0] for r in labelled if not r.choices and r.truth[0] not in LABELS).most_common()
        ),
        not_selected=len(everything) - len(chosen) - len(empty) + len(present) - len(drawn),
        label_map=dict(sorted(labels_read.items())),
        empty=tuple(empty),
    )


def check_column(rows: Sequence[Row], name: str, flag: str) -> None:
    if rows and not any(plain(name) in row.columns for row in rows):
        known = ", ".join(sorted({column for row in rows for column in row.columns}))
        raise SettingsError(f"{flag} needs a column {name!r}, and the corpus has none. It has: {known}.")


def _chosen(rows: list[Row], selection: Selection) -> list[Row]:
    wanted = {"split": selection.split, **selection.where} if selection.split else selection.where
    for name, values in wanted.items():
        check_column(rows, name, "--split" if name == "split" else "--where")
        column = plain(name)
        form = split_name if column == "split" else plain
        allowed = set(map(form, values.split(",")))
        found = [form(row.columns.get(column, "")) for row in rows]
        if absent := sorted(allowed.difference(found)):
            there = ", ".join(sorted(set(filter(None, found)))[:20])
            raise SettingsError(f"No row has the {name} {absent[0]!r}. Choose from: {there}.")
        rows = [row for row, value in zip(rows, found, strict=True) if value in allowed]
    return rows


def _with_own_labels(rows: list[Row]) -> list[Row]:
    """Make each row a question whose choices are all the labels that the corpus uses."""
    joiner = next((mark for mark in ";," if any(mark in row.label for row in rows)), "")
    written = sorted({part.strip() for row in rows for part in re.split("[,;]", row.label)})
    choices = tuple({meaning(label): label for label in written if meaning(label)}.values())
    if len(choices) > MAX_OWN_LABELS:
        raise InputError(f"The corpus has {len(choices)} labels, past the limit of {MAX_OWN_LABELS}. Check the column.")
    return [row if row.choices else replace(row, choices=choices, joiner=joiner) for row in rows]
