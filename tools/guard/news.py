"""The classifier of news, such as a bereavement or a new job: what it learns from, and its threshold."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from edge_emotion.replies.understanding.classifier import Classifier
from tools.guard.crises import sampled
from tools.guard.fitting import Line, Recipe, fit_classifier
from tools.guard.lines import news_lines
from tools.guard.meanings import Meanings
from tools.guard.speech import spoken_variants
from tools.guard.stories import in_stories
from tools.text.corpora import dailydialog
from tools.text.service import rows

WHOLE = Recipe(hidden_units=128, epochs=12, words_share=0.5)
WORDS_ONLY = Recipe(hidden_units=0, epochs=12, term_learning_rate=0.1)
_INTENTS_WITH_NEWS = (
    *("account_blocked", "card_declined", "damaged_card", "lost_luggage", "report_fraud", "report_lost_card"),
    *("find_phone", "freeze_account"),
)
MIN_CHANCE = 0.7
"""Below this, stories in other people's words are often given the wrong news."""
WRONG_NEWS_COST = 2
"""Against news that is missed, which still gets the phrases of its mood."""


class NewsLines:
    """Each set of lines that the classifier is fitted or tuned on, with its meanings."""

    def __init__(self, meanings: Meanings, data: Path, free_data: bool) -> None:
        self._meanings = meanings
        requests = rows(data, "requests", "train")
        with_news = {row["text"] for row in requests if row["intent"] in _INTENTS_WITH_NEWS}
        plain = [text for text in sampled([row["text"] for row in requests], 8000) if text not in with_news]
        short = [text for text in plain if len(text.split()) <= 10]
        self.classes = tuple(news_lines("train"))
        self.valid = [line for kind, texts in news_lines("valid").items() for line in self._read(texts, kind)]
        self.free = self._read(plain[:4000], "none", 0.5)
        """The lines whose terms allow any use."""
        for kind, texts in [*news_lines("train").items(), *news_lines("recollections").items()]:
            self.free += self._read(texts, kind, 2.0)
            self.free += self._read([each for text in texts for each in spoken_variants(text, short)], kind)
            if kind not in ("averted", "sarcasm"):
                self.free += self._read([each for text in texts for each in in_stories(text, kind)], kind)
        chat = [] if free_data else sampled([each.text for each in dailydialog(data / "text", "train")], 3000)
        self.closed = self._read(chat, "none", 0.3)

    def _read(self, texts: Sequence[str], kind: str, weight: float = 1.0) -> list[Line]:
        pairs = zip(texts, self._meanings.of(texts), strict=True)
        return [Line(text, {kind: 1.0}, weight, meaning) for text, meaning in pairs if meaning]

    def fit(self) -> Classifier:
        return self._with_threshold(fit_classifier(self.free + self.closed, self.classes, WHOLE))

    def fit_by_words(self) -> Classifier:
        """It is part of the code, so it learns from no closed set."""
        return self._with_threshold(fit_classifier(self.free, self.classes, WORDS_ONLY))

    def _with_threshold(self, classifier: Classifier) -> Classifier:
        """Choose on `valid` from which chance news is taken as told."""
        chances = np.array([list(classifier.chances(line.text, line.meaning).values()) for line in self.valid])
        likeliest = np.array(self.classes)[chances.argmax(1)]
        right = np.array([name in line.label for name, line in zip(likeliest, self.valid, strict=True)])
        gains = np.where(right, 1, -WRONG_NEWS_COST) * (likeliest != "none")
        cut = max(np.linspace(0.9, MIN_CHANCE, 5), key=lambda cut: gains[chances.max(1) >= cut].sum())
        told = (chances.max(1) >= cut) & (likeliest != "none")
        click.echo(f"  told from {cut:.2f}: {sum(told & right)} right and {sum(told & ~right)} wrong, of {len(told)}")
        return replace(classifier, thresholds={"told": float(cut)})
