"""Reads MME-Emotion's questions, each of which has its own set of labels."""

import re
from pathlib import Path, PurePosixPath

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.manifests import NAMES, cell, roles_in
from edge_emotion.evaluation.corpora.meld import Words, is_meld, words_by_clip
from edge_emotion.evaluation.corpora.records import CorpusFile
from edge_emotion.evaluation.corpora.rows import Row, locate, not_found
from edge_emotion.evaluation.corpora.selection import Selection

MELD_TEST = "test_sent_emo.csv"
_JOINERS = {"FG-ER": ";", "ML-ER": ","}
"""The tasks whose questions may have several labels, and what stands between those."""


def question_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*.json")) if '"label_set"' in CorpusFile(path).text]


def is_questions(file: CorpusFile) -> bool:
    return file.has_fields("video id", "label set")


def read_questions(file: CorpusFile, selection: Selection) -> list[Row]:
    """A question whose video is not there is still answered, if its words are."""
    records = file.records or []
    root = selection.root_for(file.path)
    transcripts = _transcripts(selection.texts, file.path)
    task = file.path.stem.replace("_", "-")
    labels = [cell(fields.get("label"), ",") for _, fields in records]
    joiner = next((mark for mark in ";," if any(mark in label for label in labels)), _JOINERS.get(task.upper(), ""))
    rows = []
    for (place, fields), label in zip(records, labels, strict=True):
        video = cell(fields.get("video id"))
        choices = fields.get("label set")
        if not video or not isinstance(choices, list) or not choices:
            raise InputError(f"{file.path}, {place}: a question needs a `video_id`, and a list as its `label_set`.")
        text, context = (cell(fields["text"]), ()) if fields.get("text") else transcripts.get(_stem(video), ("", ()))
        path = locate(video, root)
        columns = {name: cell(value) for name, value in fields.items()} | {"task": task}
        columns.setdefault("corpus", video.partition("/")[0] if "/" in video else "")
        missing = None if path or text else not_found(video, root)
        rows.append(
            Row(video, label, path, None, text or None, context, columns, tuple(map(cell, choices)), joiner, missing)
        )
    return rows


def _transcripts(given: Path | None, questions: Path) -> dict[str, Words]:
    """The words by the stem of a clip's name: from the file given, or else from MELD's test file if that is near."""
    near = [folder / each / MELD_TEST for folder in questions.absolute().parents[:2] for each in ("", "meld", "MELD")]
    path = given or next(filter(Path.is_file, near), None)
    if not path:
        return {}
    file = CorpusFile(path, lambda header: "text" in roles_in(header, NAMES))
    records = file.records or []
    if is_meld(file):
        return {f"test_{name}": words for name, words in words_by_clip(records).items()}
    names = {"path": ("video id", *NAMES["path"]), "text": NAMES["text"]}
    roles = roles_in(records[0][1], names) if records else {}
    if len(roles) < len(names):
        raise InputError(
            f"{path} holds no transcripts. Give MELD's {MELD_TEST}, or a table with `video_id` and `text`."
        )
    return {_stem(cell(each.get(roles["path"]))): (cell(each.get(roles["text"])), ()) for _, each in records}


def _stem(video: str) -> str:
    return re.sub(r"\.\w{2,4}$", "", PurePosixPath(video.replace("\\", "/")).name)
