"""Reads six languages beside English: a pulled encoder, and a small head that ships."""

import io
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from edge_emotion.errors import ModelError
from edge_emotion.evidence import softmax
from edge_emotion.perception.words.multilingual import MultilingualEncoder
from edge_emotion.runtime.bundle import shipped_folder

LANGUAGES = ("en", "de", "es", "pt", "ru", "hi", "zh")
FELT = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
"""BRIGHTER's labels, which are six of GoEmotions'. The head gives these, and then our seven."""
HEAD_FILE = "languages.npz"
FORMAT = 1
UNSEEN = -15.0
"""The log-probability of a token that a language's table lacks."""
STEP = 1 / 16
"""The tables hold log-probabilities in bytes, as steps above `UNSEEN`."""
OUR_PRIOR = 2.0
"""Added to the log-likelihood of the languages that are read: "tengo miedo" is more likely Spanish than Catalan."""
MIN_LIKELIHOOD = -10.8
"""A token's mean log-probability. Most texts in a language that has no table are below this."""
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")


class Identifier:
    """Tells some forty languages apart, by naive Bayes on the encoder's tokens."""

    def __init__(self, head: Mapping[str, np.ndarray]) -> None:
        self._names = head["identifier_languages"].tolist()
        self._tokens = head["identifier_tokens"]
        self._levels = head["identifier_levels"]
        self._prior = OUR_PRIOR * np.isin(self._names, LANGUAGES)

    def language(self, tokens: list[int]) -> str | None:
        """None if it fits none of them."""
        if not tokens:
            return None
        likelihoods = UNSEEN * len(tokens) + STEP * self._levels[rows_of(tokens, self._tokens)].sum(0)
        best = int((likelihoods + self._prior).argmax())
        return self._names[best] if likelihoods[best] >= MIN_LIKELIHOOD * len(tokens) else None


class LanguagesReader:
    """It starts threads, so make it after the lock-down."""

    def __init__(self, store: str | None = None, threads: int = 1, folder: Path | None = None) -> None:
        """`folder` holds the head. By default, it is the shipped one."""
        self._head = _load((folder or shipped_folder()) / HEAD_FILE)
        self._encoder = MultilingualEncoder(store, threads)
        self._identifier = Identifier(self._head)

    def language(self, text: str) -> str | None:
        """One of `LANGUAGES`, or None for any other."""
        # Chinese is told by its script. Many of its tokens span words, and so are in no table.
        if 2 * len(_HAN.findall(text)) > sum(map(str.isalpha, text)) and not _KANA.search(text):
            return "zh"
        language = self._identifier.language(self._encoder.letter_tokens(text))
        return language if language in LANGUAGES else None

    def scores(self, text: str, language: str) -> tuple[np.ndarray, np.ndarray]:
        """The strength of each of `FELT`, whose best cut is 0.5, and the scores of our seven labels."""
        tokens = self._encoder.tokens(text)
        logits = head_logits(self._head, self._encoder.features(tokens), tokens, LANGUAGES.index(language))
        return 1 / (1 + np.exp(-logits[: len(FELT)])), softmax(logits[len(FELT) :])


def head_logits(head: Mapping[str, np.ndarray], features: np.ndarray, tokens: list[int], language: int) -> np.ndarray:
    """A linear layer for each language, and a weight for each token that was met in training."""
    present = list(set(tokens))
    by_token = head["token_weights"][rows_of(present, head["tokens"])].sum(0, float) / np.sqrt(max(len(present), 1))
    return features.astype(float) @ head["weights"][language] + head["biases"][language] + by_token


def rows_of(tokens: list[int], listed: np.ndarray) -> np.ndarray:
    """Where the tokens are in a sorted list. Those that it lacks are left out."""
    rows = np.searchsorted(listed, tokens).clip(max=len(listed) - 1)
    return rows[listed[rows] == tokens]


def _load(file: Path) -> dict[str, np.ndarray]:
    import zipfile  # It brings in two compression libraries, and most streams read no words.

    try:
        head = dict(np.load(io.BytesIO(file.read_bytes())))
        if head["format"] == FORMAT:
            return head
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        pass
    raise ModelError(f"The model file {file} is missing or damaged. Reinstall edge-emotion.")
