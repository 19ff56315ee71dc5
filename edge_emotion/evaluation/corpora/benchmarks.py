"""Rows from the formats of published benchmarks: MERR, MME-Emotion and MELD."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from edge_emotion.capture.files.folders import media_files
from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.manifests import NAMES, cell, roles_in
from edge_emotion.evaluation.corpora.records import Record, parse_csv, parse_json, read_text
from edge_emotion.evaluation.corpora.rows import Row, locate, not_found

MAX_TURNS = 20
"""More than the text model reads."""
MELD_TEST = "test_sent_emo.csv"
_WINDOWS_QUOTES = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
"""MELD's quotes and dashes were once read in the wrong code page."""

Words = tuple[str, tuple[str, ...]]
"""A text and the turns before it."""


def merr_index(text: str) -> dict[str, Any] | None:
    """The `.txt` index, with `name frame_count emotion` on each line, as annotations."""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    if lines and all(len(line) >= 3 and line[1].isdigit() for line in lines):
        return {line[0]: {"pseu_emotion": line[2]} for line in lines}
    return None


def merr_rows(annotations: Mapping[str, Any], root: Path) -> list[Row]:
    """A clip is any file of that name below `root`. With no clips at all, the transcripts are read."""
    files = {Path(file).stem: file for file in reversed(list(media_files(str(root)))) if isinstance(file, str)}
    words_only = files.keys().isdisjoint(annotations)
    rows = []
    for name, record in annotations.items():
        fields = record if isinstance(record, dict) else {}
        label, text = cell(fields.get("pseu_emotion")), cell(fields.get("text")) or None
        missing = None if name in files or (words_only and text) else not_found(name, root)
        rows.append(Row(name, label, files.get(name), text=text, columns={"label": label}, missing=missing))
    return rows


def is_meld(records: list[Record]) -> bool:
    return bool(records) and {"utterance", "dialogue id", "utterance id"} <= records[0][1].keys()


def with_meld_turns(rows: list[Row], records: list[Record]) -> list[Row]:
    words = _meld_words(records)
    found = [words[_meld_name(fields)] for _, fields in records]
    return [replace(row, text=text or None, context=turns) for row, (text, turns) in zip(rows, found, strict=True)]


def _meld_name(fields: Mapping[str, Any]) -> str:
    return f"dia{cell(fields.get('dialogue id'))}_utt{cell(fields.get('utterance id'))}"


def _meld_words(records: list[Record]) -> dict[str, Words]:
    turns: dict[str, list[str]] = defaultdict(list)
    words = {}
    for _, fields in sorted(records, key=lambda record: cell(record[1].get("utterance id")).zfill(9)):
        text, before = cell(fields.get("utterance")).translate(_WINDOWS_QUOTES), turns[cell(fields.get("dialogue id"))]
        words[_meld_name(fields)] = text, tuple(before[-MAX_TURNS:])
        before.append(text)
    return words


def is_mme(records: list[Record]) -> bool:
    return bool(records) and {"video id", "label set"} <= records[0][1].keys()


def transcripts(given: Path | None, questions: Path) -> dict[str, Words]:
    """By the stem of a clip's name: from the file given, or else from MELD's test file if that is near."""
    near = [folder / each / MELD_TEST for folder in questions.absolute().parents[:2] for each in ("", "meld", "MELD")]
    if not (file := given or next(filter(Path.is_file, near), None)):
        return {}
    text = read_text(file)
    records = parse_json(file, text) or parse_csv(file, text, lambda header: "text" in roles_in(header, NAMES))
    if isinstance(records, list) and is_meld(records):
        return {f"test_{name}": words for name, words in _meld_words(records).items()}
    names = {"path": ("video id", *NAMES["path"]), "text": NAMES["text"]}
    if not isinstance(records, list) or not records or len(roles := roles_in(records[0][1], names)) < 2:
        raise InputError(
            f"{file} holds no transcripts. Give MELD's {MELD_TEST}, or a table with `video_id` and `text`."
        )
    return {_stem(cell(each.get(roles["path"]))): (cell(each.get(roles["text"])), ()) for _, each in records}


def _stem(video: str) -> str:
    return re.sub(r"\.\w{2,4}$", "", PurePosixPath(video.replace("\\", "/")).name)


def mme_rows(file: Path, records: list[Record], root: Path, words: Mapping[str, Words]) -> list[Row]:
    """A question whose video is not there is still answered, if its words are."""
    task, labels = file.stem.replace("_", "-"), [cell(fields.get("label"), ",") for _, fields in records]
    joiner = next((mark for mark in ";," if any(mark in label for label in labels)), "")
    joiner = joiner or {"FG-ER": ";", "ML-ER": ","}.get(task.upper(), "")
    rows = []
    for (place, fields), label in zip(records, labels, strict=True):
        video, choices = cell(fields.get("video id")), fields.get("label set")
        if not video or not isinstance(choices, list) or not choices:
            raise InputError(f"{file}, {place}: a question needs a `video_id`, and a list as its `label_set`.")
        text, context = (cell(fields["text"]), ()) if fields.get("text") else words.get(_stem(video), ("", ()))
        path = locate(video, root)
        columns = {**{name: cell(value) for name, value in fields.items()}, "task": task}
        columns.setdefault("corpus", video.partition("/")[0] if "/" in video else "")
        missing = None if path or text else not_found(video, root)
        rows.append(
            Row(video, label, path, None, text or None, context, columns, tuple(map(cell, choices)), joiner, missing)
        )
    return rows
