"""A text in, its emotion out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from edge_emotion.errors import InputError, ModelError
from edge_emotion.events import TextReading
from edge_emotion.evidence import softmax
from edge_emotion.perception import specs
from edge_emotion.perception.words.heads import DIMENSION_SCALE, DIMENSIONS, HEADS, PLACES, SERVICE
from edge_emotion.perception.words.languages import FELT, LanguagesReader
from edge_emotion.perception.words.tokenizer import CONTEXT_TURNS, Tokenizer, says_something
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.pulled.store import find
from edge_emotion.settings import Settings

MAX_CHARACTERS = 5000
KNOWN_TEXT = "what a lovely surprise, but i am a little worried"
MAX_WEIGHED_WORDS = 40
_SENTIMENT_LABELS = (("sad", "angry", "fear", "disgust"), ("neutral", "surprise"), ("happy",))
"""In other languages, the labels whose scores add up to each sentiment's."""


@dataclass(frozen=True, repr=False)
class Meaning:
    """What a text is about, and what it asks of a service. Each score is from 0 to 1, and 0.5 is its cut."""

    embedding: np.ndarray
    """Of unit length, so that the dot product of two is their cosine. Empty if the model has none."""
    logits: np.ndarray
    """All the heads, before calibration."""
    complaint: float
    crisis: float
    """Talk of self-harm or suicide, however indirect. Other emergencies do not count."""
    wants_person: float
    wants_refund: float
    resolved: float
    """What did not work now does."""
    all_clear: float
    """Someone or something that was lost is found, or a danger is over."""


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"A text must be a str, not {type(text).__name__}. Decode or convert it first.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is past the limit of {MAX_CHARACTERS:,} characters. Split it into sentences.")


def text_bundle(bundle: Bundle) -> Bundle:
    """The bundle that holds the text model, with its runtime imported."""
    chosen = bundle.for_text()
    try:
        _ = chosen.backend
    except ModelError as error:
        raise ModelError(f"The text model runs on onnxruntime alone, whatever `backend` says. {error}") from None
    return chosen


class WordsReader:
    """Runs the text model, and turns its outputs into a `TextReading`."""

    def __init__(
        self,
        bundle: Bundle,
        min_confidence: float = Settings.min_confidence,
        other_languages: Callable[[], LanguagesReader] | None = None,
    ) -> None:
        """A bundle with no text model of its own uses the shipped one.

        `other_languages` is called for a text that the bundle's model does not know.
        """
        self._other_languages = other_languages
        bundle = text_bundle(bundle)
        self._model = bundle.model(specs.TEXT)
        self.bundle = bundle
        self.checksum = self._model.identity
        self._min_confidence = min_confidence
        self._entry = bundle.entry(specs.TEXT.name)
        listed = self._entry["files"].get("real_words")
        real_words = bundle.verified(listed).decode().split() if listed else ()
        vocabulary = bundle.verified(self._entry["files"]["vocabulary"]).decode().splitlines()
        self._tokenizer = Tokenizer(vocabulary, real_words)

    @classmethod
    def of(cls, settings: Settings, bundle: Bundle) -> "WordsReader":
        """With the other languages, if they are pulled. They load on first use, so that English never waits."""
        if not find("languages", settings.store):
            return cls(bundle, settings.min_confidence)
        other_languages = cache(partial(LanguagesReader, settings.store, settings.threads))
        if settings.words and not settings.respond:  # A stream must not stall or fail at its first foreign sentence.
            other_languages()
        return cls(bundle, settings.min_confidence, other_languages)

    def _outputs(self, text: str, context: Sequence[str] = ()) -> list[np.ndarray]:
        """Each output of the model, averaged over the text's windows."""
        runs = [self._model(window) for window in self._tokenizer.windows(text, context)]
        return [np.mean(output, 0, dtype=float).ravel() for output in zip(*runs, strict=True)]

    def logits(self, text: str, context: Sequence[str] = ()) -> np.ndarray:
        """All the heads, before calibration."""
        return self._outputs(text, context)[0]

    def meaning(self, text: str) -> Meaning | None:
        """None if the text has no words or is not English."""
        check_text(text)
        if not says_something(text):
            return None
        logits, embedding = self._outputs(text)
        if logits[PLACES["known"]] < 0:
            return None
        unit = (embedding / np.linalg.norm(embedding)).astype(np.float32)
        return Meaning(unit, logits, **{name: self._service_score(name, logits) for name in SERVICE})

    def _service_score(self, name: str, logits: np.ndarray) -> float:
        """The head's score, shifted so that its calibrated threshold becomes 0.5."""
        threshold = self._model.calibration[f"{name}_threshold"]
        return round(_sigmoid(logits[PLACES[name]] - np.log(threshold / (1 - threshold))).item(), 4)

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
            return self._read_other_language(text)
        return TextReading(**self._fields(logits))

    def _read_other_language(self, text: str) -> TextReading:
        reader = self._other_languages() if self._other_languages else None
        language = reader.language(text) if reader else None
        if reader is None or language is None or language == "en":  # Then the two models disagree about it.
            return TextReading(reason="unknown_language")
        felt, emotion = reader.scores(text, language)
        fields = self._labelled(emotion, dict(zip(FELT, felt.round(4).tolist(), strict=True)))
        sums = [sum(fields["scores"][label] for label in labels) for labels in _SENTIMENT_LABELS]
        sentiments = _named("sentiment", np.minimum(sums, 1))
        return TextReading(**fields, sentiment=_top(sentiments), sentiment_scores=sentiments, language=language)

    def _emotion(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits[PLACES["emotion"]] / self._model.calibration["temperature"])

    def _labelled(self, emotion: np.ndarray, fine: dict[str, float]) -> dict[str, Any]:
        """The fields that every language has."""
        scores = _named("emotion", emotion)
        label = _top(scores) if max(scores.values()) >= self._min_confidence else None
        return {
            "label": label,
            "reason": None if label else "uncertain",
            "confidence": scores[label] if label else None,
            "scores": scores,
            "fine": fine,
            "fine_labels": tuple(sorted((name for name in fine if fine[name] >= 0.5), key=lambda name: -fine[name])),
        }

    def _fields(self, logits: np.ndarray) -> dict[str, Any]:
        fine = _named("fine", _sigmoid(logits[PLACES["fine"]] + self._model.calibration["fine_bias"]))
        fields = {
            **self._labelled(self._emotion(logits), fine),
            "irony": round(_sigmoid(logits[PLACES["irony"]]).item(), 4),
            "complaint": self._service_score("complaint", logits),
            "language": "en" if self._entry.get("languages", ["en"]) == ["en"] else None,
        }
        dimensions = (logits[PLACES["dimensions"]] / DIMENSION_SCALE).clip(-1, 1)
        fields.update(zip(DIMENSIONS, dimensions.round(3).tolist(), strict=True))
        for head in ("sentiment", "grade", "intent", "situation"):
            fields[f"{head}_scores"] = _named(head, softmax(logits[PLACES[head]]))
            fields[head] = _top(fields[f"{head}_scores"])
        return fields

    def weightiest(self, text: str, context: Sequence[str] = (), count: int = 3) -> list[str]:
        """The words whose removal lowers the top score most. It costs a reading for each word."""
        emotion = self._emotion_reader(text, context)
        whole = emotion(text)
        top = whole.argmax()
        losses = {}
        for word in list(dict.fromkeys(re.findall(r"\w+(?:['\u2019]\w+)?", text)))[:MAX_WEIGHED_WORDS]:
            rest = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "", text)
            losses[word] = whole[top] - emotion(rest)[top]
        least = max(0.01, 0.2 * max(losses.values(), default=0))
        return sorted((word for word in losses if losses[word] >= least), key=lambda word: -losses[word])[:count]

    def _emotion_reader(self, text: str, context: Sequence[str]) -> Callable[[str], np.ndarray]:
        """What gives the seven scores of a part of this text, in the language of the whole."""
        if self._other_languages and self.logits(text, context)[PLACES["known"]] < 0:
            reader = self._other_languages()
            if language := reader.language(text):
                return lambda part: reader.scores(part, language)[1]
        return lambda part: self._emotion(self.logits(part, context))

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
