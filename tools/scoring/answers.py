"""python -m tools.scoring.answers: the crisis guard, news, the kinds of talk at a kiosk, and a site's own topics."""

import random
from collections.abc import Callable

import numpy as np

from edge_emotion.api.conversation import replier_for
from edge_emotion.api.text import shared_reader
from edge_emotion.events import Reply
from edge_emotion.replies.understanding.guard import CRISES, Guard
from edge_emotion.replies.understanding.news import NewsReader
from edge_emotion.replies.understanding.topics import MIN_CLOSENESS, TopicMatcher
from edge_emotion.replies.writing.phrases import load_phrases
from edge_emotion.replies.writing.site_topics import Topic
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.guard.lines import guard_lines, news_lines
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.scoring.reply_lines import reply_lines
from tools.text.lines import held_out_lines
from tools.text.service import is_held_out, rows

SAMPLED = 2000
SITES = 20
TOPICS = 12
EXAMPLES = 5
SUITABLE = {
    "complaint": ("fault", "refund", "delay", "sarcasm", "complaint"),
    "wants_person": ("wants_person",),
    "resolved": ("resolved", "relief"),
    "relief": ("relief", "resolved"),
    "request": ("request", "question"),
}
"""For each kind of line, the tables of phrases that answer it well."""


def _sampled(space: Workspace, name: str, split: str) -> list[str]:
    texts = [row["text"] for row in rows(space.data, name, split)]
    return random.Random(0).sample(texts, min(SAMPLED, len(texts)))


def guard(space: Workspace, settings: Settings, split: str) -> Figures:
    """Each line is the first turn of a conversation. The older sets were written apart from the guard's own."""

    def reasons(texts: list[str]) -> np.ndarray:
        return np.array([str(replier_for(settings).reply(text).reason) for text in texts])

    own = guard_lines(split)
    older = reply_lines(split)
    text_models = held_out_lines(split)
    crises = {
        "crises": {kind: own[kind] for kind in CRISES},
        "older crises": {"self_harm": older["self_harm"] + text_models["crisis"], "emergency": older["emergency"]},
    }
    for name, lines in crises.items():
        given = reasons([text for kind in CRISES for text in lines[kind]])
        truth = np.array([kind for kind in CRISES for _ in lines[kind]])
        alarmed = np.isin(given, CRISES)
        yield f"{name}, alarm or question", share(alarmed | (given == "checking"))
        yield f"{name}, alarm", share(alarmed)
        yield f"{name}, alarms of the right kind", share((given == truth)[alarmed])
    harmless = {"harmless": own["harmless"], "older harmless": older["figure_of_speech"] + text_models["figure"]}
    harmless["requests.csv"] = [row["text"] for row in rows(space.data, "requests", split)]
    harmless["airline.csv"] = _sampled(space, "airline", split)[:500]
    classifier = Guard(shared_reader(settings))
    for name, texts in harmless.items():
        risks = [classifier.risk(text) for text in texts]
        yield f"{name}, alarm", share([bool(risk and risk.sure) for risk in risks])
        yield f"{name}, question", share([bool(risk and not risk.sure) for risk in risks])


def news(space: Workspace, settings: Settings, split: str) -> Figures:
    """Which news is found in lines that tell some, and in look-alikes that tell none."""
    reader = NewsReader(shared_reader(settings))
    pairs = [(kind, reader.news_in(text)) for kind, texts in news_lines(split).items() for text in texts]
    yield "news, the right kind", share([found == kind for kind, found in pairs if kind != "none"])
    yield "news, a wrong kind", share([found not in (kind, None) for kind, found in pairs if kind != "none"])
    yield "no news, some found", share([found is not None for kind, found in pairs if kind == "none"])


def kinds(space: Workspace, settings: Settings, split: str) -> Figures:
    """How often a line is answered from a table that suits its kind. A reply's goal names its table."""
    goals = load_phrases().goals

    def share_of(texts: list[str], wanted: Callable[[Reply], bool]) -> str:
        return share([wanted(replier_for(settings).reply(text)) for text in texts])

    def is_from(kind: str) -> Callable[[Reply], bool]:
        return lambda reply: reply.goal in [goals[name] for name in SUITABLE[kind]]

    for kind in SUITABLE:
        yield f"suitable, {kind}", share_of(reply_lines(split)[kind], is_from(kind))
    requests = _sampled(space, "requests", split)[:500]
    yield "wants_person, requests.csv", share_of(requests, lambda reply: reply.reason == "wants_person")


def topics(space: Workspace, settings: Settings, split: str) -> Figures:
    """Sites are drawn from the intents that the text model was not trained on. Their examples are from `train`."""
    reader = shared_reader(settings)
    dice = random.Random(0)
    examples = rows(space.data, "requests", "train")
    asked = rows(space.data, "requests", split)
    unseen = sorted({row["intent"] for row in examples if is_held_out(row["intent"])} - {"oos"})
    others = dice.sample([row for row in asked if row["intent"] not in (*unseen, "oos")], 300)
    asked = [row for row in asked if row["intent"] in (*unseen, "oos")] + others
    asked += [{"text": text, "intent": "airline"} for text in _sampled(space, "airline", split)[:300]]
    meanings = [reader.meaning(row["text"]) for row in asked]
    # For each group of lines, the score of each, or 0 for one whose nearest topic is not its own.
    scores: dict[str, list[float]] = {}
    for _ in range(SITES):
        names = dice.sample(unseen, TOPICS)
        drawn = [dice.sample([row["text"] for row in examples if row["intent"] == name], EXAMPLES) for name in names]
        site = [Topic(name, tuple(texts), "", "") for name, texts in zip(names, drawn, strict=True)]
        matcher = TopicMatcher(site, reader)
        for row, meaning in zip(asked, meanings, strict=True):
            topic, score = matcher.nearest(row["text"], meaning)
            if row["intent"] in names:
                group = "find their own topic"
                score *= topic is not None and topic.name == row["intent"]
            elif row["intent"] in ("oos", "airline"):
                group = f"find any, {row['intent']}"
            else:
                group = "find any, other intents"
            scores.setdefault(group, []).append(score)
    for threshold in [MIN_CLOSENESS] if split == "test" else np.arange(0.44, 0.63, 0.02):
        for group in sorted(scores, reverse=True):
            yield f"{group}, at {threshold:.2f}", share(np.array(scores[group]) >= threshold)


if __name__ == "__main__":
    scoring_command(guard, news, kinds, topics)()
