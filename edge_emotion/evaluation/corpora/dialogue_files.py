"""Dialogues with a labelled speaker and human replies: AvaMERG's JSON, and EmpatheticDialogues in both its forms."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.records import CorpusFile
from edge_emotion.evaluation.corpora.vocabulary import plain
from edge_emotion.settings.text_files import decode_text

_OWN_COLUMNS = {"dialog id", "actor", "text"}
_PUBLISHERS_COLUMNS = {"conv id", "utterance idx", "context", "utterance"}
_SIGNS = re.compile(
    r'"(speaker_profile|dialogue_history|chain_of_empathy)"\s*:'
    r"|^(?=.*dialog_id\b).*\bactor\b|^(?=.*conv_id\b).*utterance_idx\b",
    re.IGNORECASE | re.MULTILINE,
)
_SNIFFED_BYTES = 20_000


@dataclass(frozen=True)
class Exchange:
    """The turns of a dialogue up to some point, the human reply to them, and the speaker's emotion."""

    turns: tuple[str, ...]
    """They alternate, and end with the speaker's."""
    human: str
    label: str


@dataclass(frozen=True)
class Dialogue:
    """One conversation. `split` is None where the corpus's files are its splits."""

    id: str
    exchanges: list[Exchange]
    split: str | None


def _files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*.csv")) or sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]


def is_dialogues(path: Path) -> bool:
    """Whether a file, or a folder's first file, begins as dialogues do."""
    try:
        files = _files(path)
        if not (files and files[0].is_file()):
            return False
        with files[0].open("rb") as file:
            return bool(_SIGNS.search(decode_text(file.read(_SNIFFED_BYTES))))
    except OSError:
        return False


def read_dialogues(path: Path) -> Iterator[Dialogue]:
    """Yield the dialogues of a file or folder that have at least one reply."""
    for each in _files(path):
        file = CorpusFile(each, lambda header: set(header) >= _OWN_COLUMNS or set(header) >= _PUBLISHERS_COLUMNS)
        reader = next((reader for reader in READERS.values() if reader.recognizes(file)), None)
        if reader is None:
            raise InputError(
                f"{each} has neither the columns Dialog_ID, Actor and Text, nor the publisher's."
                " Correct its header, or move it away."
            )
        yield from (dialogue for dialogue in reader.read(file) if dialogue.exchanges)


def order_of(id: str) -> int:
    """A number that is as good as random, and the same on every run."""
    return zlib.crc32(id.encode(errors="replace"))


def split_of(id: str) -> str:
    """For a set with no split of its own: a tenth each for test and valid."""
    return {0: "test", 1: "valid"}.get(order_of(id) % 10, "train")


def _read_empathetic(file: CorpusFile, quoted: bool = True) -> Iterator[Dialogue]:
    said = defaultdict(list)
    labels = {}
    for _, row in (file.records if quoted else file.table(quoted=False)) or []:
        if "conv id" in row:
            said[row["conv id"]].append(row["utterance"].replace("_comma_", ","))
            labels[row["conv id"]] = plain(row["context"])
        elif plain(row["actor"]) in ("speaker", "listener"):
            said[row["dialog id"]].append(row["text"])
            labels[row["dialog id"]] = plain(file.path.stem)
    for id, turns in said.items():
        exchanges = [Exchange(tuple(turns[:place]), turns[place], labels[id]) for place in range(1, len(turns), 2)]
        yield Dialogue(id, exchanges, split_of(id))


def _is_as_published(file: CorpusFile) -> bool:
    return file.text.startswith("conv_id,") and file.table(quoted=False) is not None


def _read_as_published(file: CorpusFile) -> Iterator[Dialogue]:
    """The publisher quotes nothing, leaves stray quotes, and gives some rows a cell more than the header."""
    return _read_empathetic(file, quoted=False)


def _read_avamerg(file: CorpusFile) -> Iterator[Dialogue]:
    for number, (_, record) in enumerate(file.json_values, 1):
        try:
            yield Dialogue(str(record.get("conversation_id", number)), list(map(_exchange, record["turns"])), None)
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise InputError(
                f"{file.path}, dialogue {number}, is not in AvaMERG's format ({type(error).__name__}: {error}). Each"
                " turn needs dialogue_history, response, and chain_of_empathy with speaker_emotion."
            ) from None


def _exchange(turn: dict[str, Any]) -> Exchange:
    turns = [each["utterance"].strip() for each in turn["dialogue_history"]] or [turn["context"].strip()]
    return Exchange(tuple(turns), turn["response"].strip(), plain(turn["chain_of_empathy"]["speaker_emotion"]))


class Reader(NamedTuple):
    """How to recognize one format of dialogues, and how to read it."""

    recognizes: Callable[[CorpusFile], bool]
    read: Callable[[CorpusFile], Iterator[Dialogue]]


READERS = {
    "AvaMERG": Reader(lambda file: file.is_json, _read_avamerg),
    "EmpatheticDialogues as published": Reader(_is_as_published, _read_as_published),
    "EmpatheticDialogues as a table": Reader(lambda file: file.records is not None, _read_empathetic),
}
"""The first that recognizes a file reads it."""
