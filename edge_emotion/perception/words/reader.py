"""A text in, its emotion out."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from edge_emotion.errors import InputError
from edge_emotion.events import TextReading
from edge_emotion.evidence import softmax
from edge_emotion.perception import specs
from edge_emotion.perception.words.heads import DIMENSION_SCALE, DIMENSIONS, HEADS, PLACES, WIDTH
from edge_emotion.perception.words.tokenizer import CONTEXT_TURNS, Tokenizer, says_something
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings

MAX_CHARACTERS = 5000
KNOWN_TEXT = "what a lovely surprise, but i am a little worried"
MAX_WEIGHED_WORDS = 40


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"A text must be a str, not {type(text).__name__}. Decode or convert it first.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is past the limit of {MAX_CHARACTERS:,} characters. Split it into sentences.")


class WordsReader:
    """Runs the text model, and turns its outputs into a `TextReading`."""

    def __init__(self, bundle: Bundle, min_confidence: float = Settings.min_confidence) -> None:
        """A bundle with no text model of its own uses the shipped one."""
        bundle = bundle.for_text()
        self._model = bundle.model(specs.TEXT)
        self._min_confidence = min_confidence
        self._entry = bundle.manifest["models"][specs.TEXT.name]
        self._tokenizer = Tokenizer(bundle.verified(self._entry["files"]["vocabulary"]).decode().splitlines())

    def logits(self, text: str, context: Sequence[str] = ()) -> np.ndarray:
        """All the heads, before calibration."""
        outputs = [self._model(window)[0].reshape(WIDTH) for window in self._tokenizer.windows(text, context)]
        return np.mean(outputs, 0, dtype=float)

    def read(self, text: str, context: Sequence[str] = ()) -> TextReading:
        """`context` is the turns before it, oldest first."""
        if not isinstance(context, Sequence):
            raise InputError(f"The context must be a list of texts, not {type(context).__name__}.")
        turns = [context] if isinstance(context, str) else list(context)[-CONTEXT_TURNS:]
        for each in (text, *turns):
            check_text(each)
        if not says_something(text):
            return TextReading(reason="no_words")
        logits = self.logits(text, [turn for turn in turns if says_something(turn)])
        if logits[PLACES["known"]] < 0:
            return TextReading(reason="unknown_language")
        return TextReading(**self._fields(logits))

    def _emotion(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits[PLACES["emotion"]] / self._model.calibration["temperature"])

    def _fields(self, logits: np.ndarray) -> dict[str, Any]:
        scores = _named("emotion", self._emotion(logits))
        label = _top(scores) if max(scores.values()) >= self._min_confidence else None
        fine = _named("fine", _sigmoid(logits[PLACES["fine"]] + self._model.calibration["fine_bias"]))
        fields: dict[str, Any] = {
            "label": label,
            "reason": None if label else "uncertain",
            "confidence": scores[label] if label else None,
            "scores": scores,
            "fine": fine,
            "fine_labels": tuple(sorted((name for name in fine if fine[name] >= 0.5), key=lambda name: -fine[name])),
            "irony": round(_sigmoid(logits[PLACES["irony"]]).item(), 4),
        }
        dimensions = (logits[PLACES["dimensions"]] / DIMENSION_SCALE).clip(-1, 1)
        fields.update(zip(DIMENSIONS, dimensions.round(3).tolist(), strict=True))
        for head in ("sentiment", "grade", "intent", "situation"):
            fields[f"{head}_scores"] = _named(head, softmax(logits[PLACES[head]]))
            fields[head] = _top(fields[f"{head}_scores"])
        return fields

    def weightiest(self, text: str, context: Sequence[str] = (), count: int = 3) -> list[str]:
        """The words whose removal lowers the top score most. It costs a reading for each word."""
        whole = self._emotion(self.logits(text, context))
        top = whole.argmax()
        losses = {}
        for word in list(dict.fromkeys(re.findall(r"\w+(?:['\u2019]\w+)?", text)))[:MAX_WEIGHED_WORDS]:
            rest = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "", text)
            losses[word] = whole[top] - self._emotion(self.logits(rest, context))[top]
        least = max(0.01, 0.2 * max(losses.values(), default=0))
        return sorted((word for word in losses if losses[word] >= least), key=lambda word: -losses[word])[:count]

    def deviation(self) -> float:
        """How far this machine's answer to a fixed text is from the one in the manifest."""
        expected = self._entry["known_answer"]
        return float(np.linalg.norm(self.logits(KNOWN_TEXT)[: len(expected)] - expected) / np.linalg.norm(expected))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


def _named(head: str, values: np.ndarray) -> dict[str, float]:
    return dict(zip(HEADS[head], values.round(4).tolist(), strict=True))


def _top(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)
