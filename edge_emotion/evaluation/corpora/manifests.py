"""Rows from a table with a path or a text and a label, or from a folder for each label."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from edge_emotion.capture.files.folders import media_files
from edge_emotion.errors import InputError, SettingsError
from edge_emotion.evaluation.corpora.records import CorpusFile
from edge_emotion.evaluation.corpora.rows import Row, locate, not_found
from edge_emotion.evaluation.corpora.selection import Selection
from edge_emotion.evaluation.corpora.vocabulary import SPLITS, label_map, meaning, plain
from edge_emotion.events import LABELS, Failure

NAMES = {
    "path": ("path", "file", "filename", "file name", "filepath", "file path", "image", "picture", "video", "clip"),
    "audio": ("audio", "audio path", "audio file", "sound", "wav"),
    "text": ("text", "utterance", "sentence", "transcript"),
    "context": ("context",),
    "label": ("label", "emotion", "labels", "emotion label", "expression", "class"),
    "speaker": ("speaker", "speaker id", "actor", "subject", "person"),
    "split": ("split", "subset", "partition"),
}
"""What each column may be called, best first."""


def column_names(pairs: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """`NAMES`, with the user's own in their place."""
    for role in pairs:
        if role not in NAMES:
            raise SettingsError(f"--column {role}=...: before the = must come one of {', '.join(NAMES)}.")
    return {**NAMES, **{role: (plain(name),) for role, name in pairs.items()}}


def roles_in(header: Collection[str], names: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """Find the column that serves each role."""
    return {role: found[0] for role, options in names.items() if (found := [n for n in options if n in header])}


def is_header(header: Collection[str], names: Mapping[str, tuple[str, ...]]) -> bool:
    roles = roles_in(header, names)
    return "label" in roles and not roles.keys().isdisjoint(("path", "audio", "text"))


def cell(value: Any, joiner: str = ", ") -> str:
    """A JSON value as the text that a CSV file would hold."""
    return joiner.join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value).strip()


def is_manifest(file: CorpusFile) -> bool:
    return file.records is not None


def read_manifest(file: CorpusFile, selection: Selection) -> list[Row]:
    """Read a table or JSON objects that have a label, and a path or a text."""
    if not file.records:
        return []
    names = column_names(selection.column)
    header = {name for _, fields in file.records for name in fields}
    roles = roles_in(header, names)
    for role, options in names.items():
        if options != NAMES[role] and role not in roles:
            raise InputError(f"{file.path} has no column {options[0]!r}. It has: {', '.join(sorted(header))}.")
    if not is_header(header, names):
        raise no_header(file.path)
    root = selection.root_for(file.path)
    return [_row(f"{file.path.name}, {place}", fields, roles, root) for place, fields in file.records]


def no_header(file: Path) -> InputError:
    return InputError(
        f"{file} has no header that names a `label` column, and `path` or `text`. Add one, with commas, semicolons"
        " or tabs between the names; or name your own columns, as in --column path=Recording --column label=Mood."
    )


def _row(place: str, fields: dict[str, Any], roles: Mapping[str, str], root: Path) -> Row:
    given = {role: cell(fields.get(name), "\n" if role == "context" else ", ") for role, name in roles.items()}
    columns = {name: cell(value) for name, value in fields.items()}
    columns |= {role: given[role] for role in ("speaker", "split", "label") if role in given}
    written = [given[role] for role in ("path", "audio") if given.get(role)]
    found = [locate(each, root) for each in written]
    lost = [each for each, path in zip(written, found, strict=True) if not path]
    missing = not_found(lost[0], root) if lost else None if written or given.get("text") else "It has no path or text."
    path, audio, *_ = *found, None, None
    context = tuple(turn for turn in given.get("context", "").split("\n") if turn.strip())
    name = next(iter(lost or written), place)
    return Row(name, given["label"], path, audio, given.get("text") or None, context, columns, missing=missing)


def read_folder(folder: Path, selection: Selection) -> list[Row]:
    """Read a folder for each label: `happy/a.wav`, `test/happy/a.wav`. Any other level is the speaker."""
    mapped = label_map(selection.map)
    rows = []
    for file in media_files(os.fspath(folder)):
        if isinstance(file, Failure):
            cause = file.message.rpartition(". ")[0]
            raise InputError(f"{cause}. Give a manifest, or a folder that has a readable folder for each label.")
        name = Path(file).relative_to(folder)
        split = next((part for part in name.parts[:-1] if plain(part) in SPLITS), "")
        others = [part for part in name.parts[:-1] if part != split]
        label = next((part for part in others if meaning(part, mapped) in LABELS), others[-1] if others else "")
        columns = {"label": label, "split": split, "speaker": "/".join(part for part in others if part != label)}
        rows.append(Row(str(name), label, file, columns={key: value for key, value in columns.items() if value}))
    return rows
