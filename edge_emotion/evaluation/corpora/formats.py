"""The table of the formats that a labelled corpus may have. A new format is a module and a line here."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from edge_emotion.evaluation.corpora import manifests, meld, merr, mme_emotion
from edge_emotion.evaluation.corpora.records import CorpusFile
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.selection import Selection


class Reader(NamedTuple):
    """How to recognize one format, and how to read it."""

    recognizes: Callable[[CorpusFile], bool]
    read: Callable[[CorpusFile, Selection], list[Row]]


READERS = {
    "MERR annotations": Reader(merr.is_annotations, merr.read_annotations),
    "MME-Emotion questions": Reader(mme_emotion.is_questions, mme_emotion.read_questions),
    "MELD": Reader(meld.is_meld, meld.read_meld),
    "manifest": Reader(manifests.is_manifest, manifests.read_manifest),
    "MERR index": Reader(merr.is_index, merr.read_index),
}
"""The first that recognizes a file reads it."""


def read_rows(path: Path, selection: Selection) -> list[Row]:
    """Read every row of a file, of a folder of MME-Emotion's questions, or of a folder for each label."""
    if not path.is_dir():
        return _read_file(path, selection)
    if questions := mme_emotion.question_files(path):
        return [row for file in questions for row in _read_file(file, selection)]
    return manifests.read_folder(path, selection)


def _read_file(path: Path, selection: Selection) -> list[Row]:
    names = manifests.column_names(selection.column)
    file = CorpusFile(path, lambda header: manifests.is_header(header, names))
    if not file.text.strip():
        return []
    for reader in READERS.values():
        if reader.recognizes(file):
            return reader.read(file, selection)
    raise manifests.no_header(path)
