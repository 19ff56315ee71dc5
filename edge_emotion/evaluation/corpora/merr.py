"""Reads MERR, the data set of Emotion-LLaMA: its JSON annotations, or their plain index."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edge_emotion.capture.files.folders import media_files
from edge_emotion.evaluation.corpora.manifests import cell
from edge_emotion.evaluation.corpora.records import CorpusFile
from edge_emotion.evaluation.corpora.rows import Row, not_found
from edge_emotion.evaluation.corpora.selection import Selection


def is_annotations(file: CorpusFile) -> bool:
    """Whether the file is one JSON object that holds an object for each clip."""
    if not file.is_json or len(file.json_values) != 1:
        return False
    _, clips = file.json_values[0]
    return isinstance(clips, dict) and any(isinstance(each, dict) and "pseu_emotion" in each for each in clips.values())


def read_annotations(file: CorpusFile, selection: Selection) -> list[Row]:
    _, clips = file.json_values[0]
    return _rows(clips, selection.root_for(file.path))


def is_index(file: CorpusFile) -> bool:
    """Whether every line is `name frame_count emotion`."""
    return all(len(line) >= 3 and line[1].isdigit() for line in _index_lines(file))


def read_index(file: CorpusFile, selection: Selection) -> list[Row]:
    clips = {line[0]: {"pseu_emotion": line[2]} for line in _index_lines(file)}
    return _rows(clips, selection.root_for(file.path))


def _index_lines(file: CorpusFile) -> list[list[str]]:
    return [line.split() for line in file.text.splitlines() if line.strip()]


def _rows(clips: Mapping[str, Any], root: Path) -> list[Row]:
    """A clip is any file of that name below `root`. With no clips at all, the transcripts are read."""
    files = {Path(file).stem: file for file in reversed(list(media_files(str(root)))) if isinstance(file, str)}
    words_only = files.keys().isdisjoint(clips)
    rows = []
    for name, record in clips.items():
        fields = record if isinstance(record, dict) else {}
        label = cell(fields.get("pseu_emotion"))
        text = cell(fields.get("text")) or None
        missing = None if name in files or (words_only and text) else not_found(name, root)
        rows.append(Row(name, label, files.get(name), text=text, columns={"label": label}, missing=missing))
    return rows
