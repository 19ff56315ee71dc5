"""Dialogues with a labelled speaker and human replies: AvaMERG's JSON, and EmpatheticDialogues in both its forms."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.records import parse_csv, read_text
from edge_emotion.evaluation.corpora.vocabulary import plain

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
    turns: tuple[str, ...]
    """They alternate, and end with the speaker's."""
    human: str
    label: str


@dataclass(frozen=True)
class Dialogue:
    id: str
    exchanges: list[Exchange]
    split: str | None


def _files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*.csv")) or sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]


def is_dialogues(path: Path) -> bool:
    """By the beginning of the file, or of a folder's first."""
    try:
        files = _files(path)
        if not (files and files[0].is_file()):
            return False
        with files[0].open("rb") as file:
            return bool(_SIGNS.search(file.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("latin-1")))
    except OSError:
        return False


def read_dialogues(path: Path) -> Iterator[Dialogue]:
    for file in _files(path):
        text = read_text(file)
        is_json = file.suffix.lower() == ".json" or text.lstrip().startswith(("{", "["))
        found = _avamerg(file, text) if is_json else _empathetic(file, text)
        yield from (dialogue for dialogue in found if dialogue.exchanges)


def order_of(id: str) -> int:
    return zlib.crc32(id.encode(errors="replace"))


def _empathetic(file: Path, text: str) -> Iterator[Dialogue]:
    if text.startswith("conv_id,"):
        # The publisher quotes nothing, leaves stray quotes, and gives some rows a cell more than the header.
        text = "\n".join(",".join(line.split(",")[:6]) for line in text.replace('"', "'").split("\n"))
    records = parse_csv(file, text, lambda header: set(header) >= _OWN_COLUMNS or set(header) >= _PUBLISHERS_COLUMNS)
    if records is None:
        raise InputError(
            f"{file} has neither the columns Dialog_ID, Actor and Text, nor the publisher's."
            " Mend its header, or move it away."
        )
    said, labels = defaultdict(list), {}
    for _, row in records:
        if "conv id" in row:
            said[row["conv id"]].append(row["utterance"].replace("_comma_", ","))
            labels[row["conv id"]] = plain(row["context"])
        elif plain(row["actor"]) in ("speaker", "listener"):
            said[row["dialog id"]].append(row["text"])
            labels[row["dialog id"]] = plain(file.stem)
    for id, turns in said.items():
        exchanges = [Exchange(tuple(turns[:place]), turns[place], labels[id]) for place in range(1, len(turns), 2)]
        yield Dialogue(id, exchanges, {0: "test", 1: "valid"}.get(order_of(id) % 10, "train"))


def _avamerg(file: Path, text: str) -> Iterator[Dialogue]:
    try:
        lines = re.match(r"\{.*\}\s*\n", text)
        content = [json.loads(line) for line in text.split("\n") if line.strip()] if lines else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}. Mend that place.") from None
    for number, record in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            yield Dialogue(str(record.get("conversation_id", number)), list(map(_exchange, record["turns"])), None)
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise InputError(
                f"{file}, dialogue {number}, is not in AvaMERG's format ({type(error).__name__}: {error}). Each turn"
                " needs dialogue_history, response, and chain_of_empathy with speaker_emotion."
            ) from None


def _exchange(turn: dict[str, Any]) -> Exchange:
    turns = [each["utterance"].strip() for each in turn["dialogue_history"]] or [turn["context"].strip()]
    return Exchange(tuple(turns), turn["response"].strip(), plain(turn["chain_of_empathy"]["speaker_emotion"]))
