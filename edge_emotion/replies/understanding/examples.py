"""Compare a turn with a set of example sentences, by the text model's embedding."""

from weakref import WeakKeyDictionary

import numpy as np

from edge_emotion.perception.words.reader import Meaning, WordsReader

MAX_KEPT = 10_000
_KEPT: "WeakKeyDictionary[WordsReader, dict[str, Meaning | None]]" = WeakKeyDictionary()
"""`reply()` makes a conversation for each call, and must not embed every example again. No turn is kept here."""


def meanings(reader: WordsReader, examples: tuple[str, ...]) -> list[Meaning | None]:
    """That of each example, or None for one that the model cannot read."""
    kept = _KEPT.get(reader)
    if kept is None or len(kept) > MAX_KEPT:
        kept = _KEPT[reader] = {}
    for example in examples:
        if example not in kept:
            kept[example] = reader.meaning(example)
    return [kept[example] for example in examples]


def embedded(reader: WordsReader, examples: tuple[str, ...]) -> np.ndarray | None:
    """A row of unit length for each example that the model can read, or None if it can read none."""
    rows = [meaning.embedding for meaning in meanings(reader, examples) if meaning]
    return np.array(rows) if rows else None


def closeness(embedding: np.ndarray, examples: np.ndarray) -> float:
    """The mean of the cosines to the nearest example and to the examples' centre.

    The centre stands for what the examples share, and the nearest for one that is unlike the rest.
    """
    centre = examples.mean(0)
    return float((examples @ embedding).max() + centre @ embedding / np.linalg.norm(centre)) / 2
