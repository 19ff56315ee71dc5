"""python -m tools.scoring.answers: the crisis guard, the kinds of talk at a kiosk, and a site's own topics."""

import random
from collections.abc import Callable

import numpy as np

from edge_emotion.api.conversation import replier_for
from edge_emotion.api.text import shared_reader
from edge_emotion.events import Reply
from edge_emotion.replies.understanding.crisis import CRISES, crisis_in
from edge_emotion.replies.understanding.guard import crisis_noticed
from edge_emotion.replies.understanding.topics import MIN_CLOSENESS, TopicMatcher
from edge_emotion.replies.writing.phrases import load_phrases
from edge_emotion.replies.writing.site_topics import Topic
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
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
    """A crisis counts as noticed under either name, as both bring the message that points to a person."""
    reader = shared_reader(settings)
    ours = reply_lines(split)
    text_models = held_out_lines(split)
    sets = {f"noticed, {kind}": ours[kind] for kind in CRISES}
    sets["noticed, the text model's lines of self-harm"] = text_models["crisis"]
    sets["fired, figures of speech and look-alikes"] = ours["figure_of_speech"] + text_models["figure"]
    sets |= {f"fired, {name}.csv": _sampled(space, name, split) for name in ("airline", "requests", "sarcasm")}
    for measure, texts in sets.items():
        fired = [bool(crisis_noticed(reader, text, reader.meaning(text))) for text in texts]
        yield measure, f"{share(fired)}; the patterns alone {share([bool(crisis_in(text)) for text in texts])}"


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
    scoring_command(guard, kinds, topics)()
