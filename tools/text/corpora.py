"""The text sets, each from its publisher's format."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_emotion.evaluation.corpora.dialogue_files import split_of
from edge_emotion.perception.words.heads import DIMENSION_SCALE, FINE, GRADES, INTENTS, SENTIMENTS
from edge_emotion.perception.words.tokenizer import CONTEXT_TURNS
from tools.text.examples import Example, example, sentence_key
from tools.text.meanings import OF_NOUN, OF_SITUATION, SENTIMENT_OF, from_fine
from tools.text.service import read_service

Examples = Iterator[Example]
BRIGHTER = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
CODES = {"eng": "en", "deu": "de", "esp": "es", "ptbr": "pt", "rus": "ru", "hin": "hi", "chn": "zh"}
"""BRIGHTER's names for its languages, with their ISO 639-1 codes."""
_DAILY = ("neutral", "angry", "disgust", "fear", "happy", "sad", "surprise")


def _lines(file: Path) -> list[str]:
    return file.read_text("utf-8").rstrip("\n").split("\n")


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def goemotions(folder: Path, split: str) -> Examples:
    for line in _lines(folder / f"goemotions/{split.replace('valid', 'dev')}.tsv"):
        text, labels, _ = line.split("\t")
        yield example(text, "goemotions", (), 1, **from_fine({FINE[int(each)]: 1.0 for each in labels.split(",")}))


def meld(folder: Path, split: str) -> Examples:
    dialogues: dict[str, list[str]] = {}
    for row in _rows(folder / f"meld/{split.replace('valid', 'dev')}_sent_emo.csv"):
        text, before = row["Utterance"].replace("\x92", "'"), dialogues.setdefault(row["Dialogue_ID"], [])
        yield example(
            text, "meld", before[-CONTEXT_TURNS:], emotion=OF_NOUN[row["Emotion"]], sentiment=row["Sentiment"]
        )
        before.append(text)


def dailydialog(folder: Path, split: str) -> Examples:
    name = split.replace("valid", "validation")
    files = (_lines(folder / f"dailydialog/{name}/dialogues_{kind}{name}.txt") for kind in ("", "emotion_"))
    for line, labels in zip(*files, strict=True):
        turns = line.split("__eou__")[:-1]
        for place, label in enumerate(labels.split() if len(labels.split()) == len(turns) else ()):
            yield example(turns[place], "dailydialog", turns[:place][-CONTEXT_TURNS:], emotion=_DAILY[int(label)])


def emobank(folder: Path, split: str) -> Examples:
    for row in _rows(folder / "emobank/emobank.csv"):
        if row["split"] == split.replace("valid", "dev"):
            yield example(row["text"], "emobank", dimensions=[(float(row[k]) - 3) / 2 * DIMENSION_SCALE for k in "VAD"])


def isear(folder: Path, split: str) -> Examples:
    """Shame and guilt are none of our seven. Some people wrote only that they had nothing to tell."""
    for fields in (line.split("|") for line in _lines(folder / "isear/isear.csv")[1:]):
        text, label = " ".join(fields[40:-2]).replace("á", " ").strip(), OF_NOUN.get(fields[36])
        if split_of(fields[0]) == split and not (text.startswith("[") or "NO RESPONSE" in text):
            yield example(text, "isear", emotion=label, sentiment=SENTIMENT_OF[label or "sad"], irony=0.0)


def dialogues(folder: Path, split: str) -> Iterator[tuple[str, str, list[str]]]:
    """EmpatheticDialogues: the label, the situation, and the turns, the speaker's first."""
    for file in sorted((folder / "empathetic_dialogues").glob("*.csv")):
        texts: dict[str, list[str]] = {}
        for row in _rows(file):
            texts.setdefault(row["Dialog_ID"], []).append(row["Text"].replace("_comma_", ","))
        yield from ((file.stem, each[0], each[1:]) for key, each in texts.items() if split_of(key) == split)


def situations(folder: Path, split: str) -> Examples:
    for name, situation, turns in dialogues(folder, split):
        label = OF_SITUATION.get(name)
        sentiment = SENTIMENT_OF.get(label or "")
        yield example(situation, "situations", situation=name, emotion=label, sentiment=sentiment, irony=0.0)
        for place, turn in enumerate(turns):
            before = turns[:place][-CONTEXT_TURNS:]
            if place % 2:
                yield example(turn, "listening", before)
            else:
                yield example(turn, "telling", before, situation=name, emotion=None if place else label)


def intents(folder: Path, split: str) -> Examples:
    """Test is the replies that people labelled. The other labels came from keywords and a model."""
    if split == "test":
        for intent in INTENTS[:-1]:
            texts = _lines(folder / f"empathetic_intents/manual/{intent}.txt")
            yield from (example(text, "intents", intent=intent) for text in texts if text.strip())
        return
    for place, line in enumerate(_lines(folder / f"empathetic_intents/{split}.txt")):
        number, text = line.split(" <SEP> ", 1)
        if int(number) >= 32 or place % 20 == 0:  # Telling one's own story has none of the intents.
            yield example(text, "intents", intent=INTENTS[int(number) - 32] if int(number) >= 32 else "neutral")


def sst5(folder: Path, split: str) -> Examples:
    for line in _lines(folder / f"sst5/sst_{split.replace('valid', 'dev')}.txt"):
        grade = int(line[9]) - 1
        yield example(line[11:], "sst5", grade=GRADES[grade], sentiment=SENTIMENTS[np.sign(grade - 2) + 1])


def irony(folder: Path, split: str) -> Examples:
    files = (_lines(folder / f"tweeteval/irony/{split.replace('valid', 'val')}_{k}.txt") for k in ("text", "labels"))
    return (example(text, "irony", irony=float(label)) for text, label in zip(*files, strict=True))


def brighter(folder: Path, split: str) -> Examples:
    """Each language is a corpus of its own, such as `brighter-deu`."""
    for file in sorted((folder / "brighter" / ("test" if split == "test" else "train")).glob("*.csv")):
        for row in _rows(file):
            if split == "test" or (split_of(row["id"]) == "valid") == (split == "valid"):
                fine = [float(row[name]) if row.get(name) else np.nan for name in FINE]
                felt = {OF_NOUN[name]: 1.0 for name in BRIGHTER if row.get(name) == "1"} or {"neutral": 1.0}
                yield example(row["text"], f"brighter-{file.stem}", fine=fine, emotion=felt)


READERS: tuple[Callable[[Path, str], Examples], ...] = (
    *(goemotions, meld, dailydialog, emobank, isear, situations, intents, sst5, irony, brighter),
)


def read_split(data: Path, split: str) -> list[Example]:
    return [each for reader in READERS for each in reader(data / "text", split)] + read_service(data, split)


def without_held_out(data: Path, examples: list[Example]) -> list[Example]:
    """No sentence of any test set stays, whichever set it came in. Of `valid` and of contexts, the longer ones go."""
    test, valid = ({sentence_key(each.text) for each in read_split(data, split)} for split in ("test", "valid"))
    longer = {key for key in test | valid if len(key) > 20}
    return [
        replace(each, context=tuple(turn for turn in each.context if sentence_key(turn) not in longer))
        for each in examples
        if each.text and (key := sentence_key(each.text)) not in test and key not in longer
    ]
