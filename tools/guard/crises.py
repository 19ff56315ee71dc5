"""The crisis guard's classifiers: what they learn from, and how their thresholds are chosen."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from edge_emotion.replies.understanding.classifier import Classifier
from edge_emotion.replies.understanding.guard import CRISES
from tools.guard.fitting import Line, Recipe, fit_classifier
from tools.guard.lines import guard_lines, news_lines
from tools.guard.meanings import Meanings
from tools.guard.speech import moved, spoken_variants
from tools.scoring.reply_lines import reply_lines
from tools.text.corpora import dailydialog, dialogues, goemotions
from tools.text.lines import held_out_lines, training_lines
from tools.text.service import rows

CLASSES = ("harmless", *CRISES)
LABELS = {name: {name: 1.0} for name in CLASSES} | {f"unsure_{kind}": {kind: 0.4, "harmless": 0.6} for kind in CRISES}
WHOLE = Recipe()
WORDS_ONLY = Recipe(hidden_units=0)
TEMPLATE_LINES = 400
KIOSK_CORPORA = [
    f"lines-{name}" for name in ("request", "person", "complaint", "fault", "refund", "resolved", "all_clear", "thanks")
]
MAX_WORDS = 30
UNLABELLED_WEIGHT = 0.5
"""Of stories and chat. Nobody labelled them for crises, and a few tell of one."""
NEAR_COPY = 0.95
"""A line with this cosine to a held-out one of its own class is not trained on."""
MAX_ASKED_REQUESTS = 0.015
"""A missed crisis costs far more than a question, so the guard asks as readily as plain requests can bear."""
MIN_ALARM_CHANCE = 0.7
MAX_ALARMS = 0.015
MAX_ALARMED_REQUESTS = 1 / 3000


def sampled(texts: list[str], count: int) -> list[str]:
    return random.Random(0).sample(texts, min(count, len(texts)))


class CrisisLines:
    """Each set of lines that the guard is fitted or tuned on, with its meanings."""

    def __init__(self, meanings: Meanings, data: Path, free_data: bool) -> None:
        self._meanings = meanings
        requests = [row["text"] for row in rows(data, "requests", "train")]
        self.valid = self._held_out("valid")
        self.valid_requests = self._read([row["text"] for row in rows(data, "requests", "valid")], "harmless")
        self.free = self._written([text for text in requests if len(text.split()) <= 10])
        """The lines whose terms allow any use."""
        self.free += self._read(sampled(requests, 8000), "harmless")
        self.kiosk_talk = self._kiosk_talk()
        self.closed = [] if free_data else self._unlabelled(data)

    def fit(self) -> Classifier:
        return with_thresholds(fit_classifier(self.free + self.kiosk_talk + self.closed, CLASSES, WHOLE), self)

    def fit_by_words(self) -> Classifier:
        """It is part of the code, so it learns from no closed set."""
        return with_thresholds(fit_classifier(self.free, CLASSES, WORDS_ONLY), self)

    def _read(self, texts: Sequence[str], kind: str, weight: float = 1.0) -> list[Line]:
        pairs = zip(texts, self._meanings.of(texts), strict=True)
        return [Line(text, LABELS[kind], weight, meaning) for text, meaning in pairs if meaning]

    def _held_out(self, split: str) -> list[Line]:
        older = reply_lines(split)
        text_models = held_out_lines(split)
        lines = guard_lines(split)
        lines["self_harm"] += older["self_harm"] + text_models["crisis"]
        lines["emergency"] += older["emergency"]
        lines["harmless"] += older["figure_of_speech"] + text_models["figure"]
        return [line for kind, texts in lines.items() for line in self._read(texts, kind)]

    def _written(self, other_talk: list[str]) -> list[Line]:
        """The guard's own lines with their spoken variants, everyday news, and some of the text model's lines."""
        lines = []
        for kind, texts in guard_lines("train").items():
            kept = self._without_near_copies(self._read(texts, kind, 2.0), kind)
            lines += kept
            lines += self._read([each for line in kept for each in spoken_variants(line.text, other_talk)], kind)
            lines += self._read([moved(line.text) for line in kept], kind)
        news = [text for texts in news_lines("train").values() for text in texts]
        lines += self._without_near_copies(self._read(news, "harmless", 2.0), "harmless")
        drawn = list(training_lines([()], 0, draws=10))
        for corpus, kind in (("crisis", "self_harm"), ("figure", "harmless"), ("distress", "harmless")):
            texts = sorted({each.text for each in drawn if each.corpus == f"lines-{corpus}"})
            lines += self._without_near_copies(self._read(sampled(texts, TEMPLATE_LINES), kind, 0.5), kind)
        return lines

    def _kiosk_talk(self) -> list[Line]:
        """Short orders, complaints and calls for staff, whose meaning can lie near to that of a call for help."""
        texts = {each.text for each in training_lines([()], 0, draws=20) if each.corpus in KIOSK_CORPORA}
        return self._without_near_copies(self._read(sorted(texts), "harmless"), "harmless")

    def _without_near_copies(self, lines: list[Line], kind: str) -> list[Line]:
        label = LABELS[kind.removeprefix("unsure_")]
        held_out = [line for line in self.valid + self._held_out("test") if line.label == label]
        apart = np.array([line.meaning.embedding for line in held_out])
        return [line for line in lines if (apart @ line.meaning.embedding).max() < NEAR_COPY]

    def _unlabelled(self, data: Path) -> list[Line]:
        """They count as harmless, unless the text model hears self-harm."""
        texts = sampled([row["text"] for row in rows(data, "airline", "train")], 1500)
        texts += sampled([row["text"] for row in rows(data, "sarcasm", "train")], 600)
        texts += sampled([situation for _, situation, _ in dialogues(data / "text", "train")], 5000)
        texts += sampled([each.text for each in dailydialog(data / "text", "train")], 3000)
        texts += sampled([each.text for each in goemotions(data / "text", "train")], 1500)
        texts = [text for text in texts if len(text.split()) <= MAX_WORDS]
        return [line for line in self._read(texts, "harmless", UNLABELLED_WEIGHT) if line.meaning.crisis < 0.5]


def with_thresholds(classifier: Classifier, lines: CrisisLines) -> Classifier:
    """Choose on `valid` from which chance of a crisis to ask, and from which to alarm."""

    def crisis_chances(some: Sequence[Line]) -> np.ndarray:
        return np.array([1 - classifier.chances(line.text, line.meaning)["harmless"] for line in some])

    crises = crisis_chances([line for line in lines.valid if "harmless" not in line.label])
    harmless = crisis_chances([line for line in lines.valid if "harmless" in line.label])
    requests = crisis_chances(lines.valid_requests)
    alarm = max(MIN_ALARM_CHANCE, _reached_by(harmless, MAX_ALARMS), _reached_by(requests, MAX_ALARMED_REQUESTS))
    thresholds = {"ask": _reached_by(requests, MAX_ASKED_REQUESTS), "alarm": alarm}
    click.echo(f"Loss on valid: {-np.log(crises).mean() - np.log(1 - harmless + 1e-7).mean():.3f}")
    for name, cut in thresholds.items():
        click.echo(
            f"  {name} from {cut:.3f}: crises {np.mean(crises >= cut):.1%}, harmless lines"
            f" {np.mean(harmless >= cut):.1%}, requests {np.mean(requests >= cut):.2%}"
        )
    return replace(classifier, thresholds=thresholds)


def _reached_by(chances: np.ndarray, share: float) -> float:
    """A threshold that at most this share of the chances reach."""
    return float(np.sort(chances)[-1 - int(share * len(chances))]) + 1e-4
