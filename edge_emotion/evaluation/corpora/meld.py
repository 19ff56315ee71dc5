"""Reads MELD's tables, in which each utterance gets the earlier turns of its dialogue as context."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from edge_emotion.evaluation.corpora.manifests import cell, read_manifest
from edge_emotion.evaluation.corpora.records import CorpusFile, Record
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.selection import Selection

MAX_TURNS = 20
"""More than the text model reads."""
_WINDOWS_QUOTES = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
"""MELD is published in UTF-8, but with control characters where its quotes and dashes should be."""

Words = tuple[str, tuple[str, ...]]
"""A text and the turns before it."""


def is_meld(file: CorpusFile) -> bool:
    return file.has_fields("utterance", "dialogue id", "utterance id")


def read_meld(file: CorpusFile, selection: Selection) -> list[Row]:
    records = file.records or []
    words = words_by_clip(records)
    rows = []
    for row, (_, fields) in zip(read_manifest(file, selection), records, strict=True):
        text, context = words[_clip_name(fields)]
        rows.append(replace(row, text=text or None, context=context))
    return rows


def words_by_clip(records: list[Record]) -> dict[str, Words]:
    """The words of each clip, by a name such as `dia7_utt10`."""
    dialogues: dict[str, list[str]] = defaultdict(list)
    words = {}
    for _, fields in sorted(records, key=lambda record: cell(record[1].get("utterance id")).zfill(9)):
        text = cell(fields.get("utterance")).translate(_WINDOWS_QUOTES)
        turns = dialogues[cell(fields.get("dialogue id"))]
        words[_clip_name(fields)] = text, tuple(turns[-MAX_TURNS:])
        turns.append(text)
    return words


def _clip_name(fields: Mapping[str, Any]) -> str:
    return f"dia{cell(fields.get('dialogue id'))}_utt{cell(fields.get('utterance id'))}"
