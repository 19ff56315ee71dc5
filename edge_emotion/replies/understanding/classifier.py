"""A small classifier of turns: one hidden layer on the text model's outputs, and a weight for each word and pair."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from edge_emotion.errors import ModelError
from edge_emotion.evidence import softmax
from edge_emotion.perception.words.reader import Meaning
from edge_emotion.replies.understanding.wording import normalize

FORMAT = 1
LOGIT_SCALE = 0.02
"""Brings the text model's own logits near to the size of the embedding's values."""
STEM_LETTERS = 5
SHORT_TEXT_TERMS = 8
_WEIGHTS = ("of_terms", "hidden", "hidden_bias", "of_hidden", "bias")


def terms(text: str) -> set[str]:
    """Each word, its stem, and each pair of words, counting the two ends of the text."""
    words = normalize(text).split()
    stems = {f"{word[:STEM_LETTERS]}-" for word in words if len(word) >= STEM_LETTERS}
    return {*words, *stems, *map(" ".join, pairwise(["^", *words, "$"]))}


def term_value(count: int) -> float:
    """What each of a text's terms counts for, so that a long text weighs no more than a short one."""
    return float(1 / np.sqrt(max(count, SHORT_TEXT_TERMS)))


def meaning_features(meaning: Meaning) -> np.ndarray:
    return np.concatenate([meaning.embedding, LOGIT_SCALE * meaning.logits]).astype(np.float32)


@dataclass(frozen=True, repr=False)
class Classifier:
    """`python -m tools.guard` fits these. One with no hidden units goes by the words alone, and needs no text model."""

    classes: tuple[str, ...]
    vocabulary: Mapping[str, int]
    """For each term, its row in `of_terms`."""
    thresholds: Mapping[str, float]
    of_terms: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    of_hidden: np.ndarray
    bias: np.ndarray

    def chances(self, text: str, meaning: Meaning | None = None) -> dict[str, float]:
        """Of each class. `meaning` is that of the text `as_spoken`, by the text model that this was fitted on."""
        said = terms(text)
        rows = sorted(self.vocabulary[term] for term in said if term in self.vocabulary)
        logits = self.bias + term_value(len(said)) * self.of_terms[rows].sum(0)
        if meaning and self.hidden.size:
            logits += np.maximum(meaning_features(meaning) @ self.hidden + self.hidden_bias, 0) @ self.of_hidden
        return dict(zip(self.classes, softmax(logits).tolist(), strict=True))

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name).astype(np.float16) for name in _WEIGHTS}
        arrays["format"] = np.array(FORMAT)
        arrays["classes"] = np.array(self.classes)
        arrays["vocabulary"] = np.frombuffer("\n".join(self.vocabulary).encode(), np.uint8)
        arrays["threshold_names"] = np.array(list(self.thresholds))
        arrays["thresholds"] = np.array(list(self.thresholds.values()))
        content = io.BytesIO()
        np.savez_compressed(content, **arrays)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, source: object) -> "Classifier":
        """`source` names the file in an error."""
        try:
            stored = np.load(io.BytesIO(content))
            if (version := int(stored["format"])) != FORMAT:
                raise ModelError(
                    f"{source} has format {version}, and this release reads {FORMAT}. Upgrade edge-emotion."
                )
            vocabulary = {term: row for row, term in enumerate(stored["vocabulary"].tobytes().decode().split("\n"))}
            thresholds = dict(zip(stored["threshold_names"].tolist(), stored["thresholds"].tolist(), strict=True))
            weights = {name: stored[name].astype(np.float32) for name in _WEIGHTS}
            return cls(tuple(stored["classes"].tolist()), vocabulary, thresholds, **weights)
        except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile, zlib.error):
            raise ModelError(f"The classifier {source} is damaged. Reinstall edge-emotion, or fit it again.") from None
