"""Run a fitted classifier on the text model that it was fitted on."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from edge_emotion.errors import ModelError
from edge_emotion.perception.words.reader import MAX_CHARACTERS, Meaning, WordsReader
from edge_emotion.replies.understanding.classifier import Classifier
from edge_emotion.replies.understanding.wording import as_spoken
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.fallback import allows_fallback

log = logging.getLogger("edge_emotion")
_REMEDY = "To fit your own, run `python -m tools.guard --bundle FOLDER`."


@dataclass(frozen=True, repr=False)
class Verdict:
    """The chance of each class, with the thresholds of the classifier that gave them."""

    chances: Mapping[str, float]
    thresholds: Mapping[str, float]
    meaning: Meaning | None
    by_words: bool


@dataclass(frozen=True)
class _Fitted:
    classifier: Classifier | None
    other_reader: WordsReader | None = None
    """The shipped text model, if the classifier was not fitted on the bundle's own."""


_FOUND: "WeakKeyDictionary[WordsReader, dict[str, _Fitted]]" = WeakKeyDictionary()


class TurnClassifier:
    """The best classifier of this name that can be had. It keeps nothing of a turn, so any thread may ask.

    That is the one in the reader's bundle, or else the shipped one with the text model that it was fitted on. One that
    goes by the words alone serves where the bundle forbids that, and for a text that the text model cannot read.
    """

    def __init__(self, reader: WordsReader, name: str) -> None:
        found = _FOUND.setdefault(reader, {})
        if name not in found:
            own = _listed(reader, name)
            found[name] = _Fitted(own) if own else _borrowed(reader, name)
        fitted = found[name]
        self._reader = fitted.other_reader or reader
        self._has_other_reader = fitted.other_reader is not None
        self._by_meaning = fitted.classifier
        self._by_words = _by_words(name)

    def classify(self, text: str, meaning: Meaning | None = None) -> Verdict:
        """Giving the bundle's `meaning` of the text saves reading it, but lets its punctuation count a little."""
        if meaning is None or self._has_other_reader:
            meaning = self._reader.meaning(as_spoken(text)[:MAX_CHARACTERS])
        classifier = self._by_meaning if meaning and self._by_meaning else self._by_words
        return Verdict(classifier.chances(text, meaning), classifier.thresholds, meaning, classifier is self._by_words)


def words_file(name: str) -> Path:
    """Where the classifier that needs no text model is. It is part of the code, so every install has it."""
    return Path(__file__).with_name(f"{name}_by_words.npz")


@cache
def _by_words(name: str) -> Classifier:
    file = words_file(name)
    try:
        return Classifier.from_bytes(file.read_bytes(), file)
    except OSError as error:
        raise ModelError(f"The classifier {file} cannot be read: {error.strerror}. Reinstall edge-emotion.") from None


def _listed(reader: WordsReader, name: str) -> Classifier | None:
    """A classifier is listed among the text model's files, with the checksum of the model that it was fitted on."""
    bundle = reader.bundle
    listed = bundle.entry("text")["files"].get(name)
    if not isinstance(listed, dict) or listed.get("fitted_on") != reader.checksum:
        return None
    return Classifier.from_bytes(bundle.verified(listed), bundle.folder / listed["path"])


def _identity(reader: WordsReader) -> tuple[str, list[str]]:
    return reader.checksum, reader.bundle.manifest["models"]["text"]["outputs"]


def _borrowed(reader: WordsReader, name: str) -> _Fitted:
    folder = str(reader.bundle.folder)
    shipped = _shipped_reader() if allows_fallback(reader.bundle.manifest) else None
    classifier = _listed(shipped, name) if shipped else None
    if shipped is None or classifier is None:
        log.warning(
            "The bundle %r has no %s classifier, so replies go by words, and miss more. %s", folder, name, _REMEDY
        )
        return _Fitted(None)
    if _identity(shipped) == _identity(reader):
        return _Fitted(classifier)
    log.warning(
        "The bundle %r has no %s classifier, so the shipped one is used, with the shipped text model, which is not for"
        " commercial use. %s",
        folder,
        name,
        _REMEDY,
    )
    return _Fitted(classifier, shipped)


@cache
def _shipped_reader() -> WordsReader | None:
    """None if the shipped models were deleted, as they may be from a device that is sold."""
    try:
        return WordsReader(Bundle())
    except ModelError:
        return None
