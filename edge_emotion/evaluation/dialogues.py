"""Score our replies on dialogues, beside the human replies to the same turns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge_emotion.errors import InputError, SettingsError
from edge_emotion.evaluation.corpora.dialogue_files import Dialogue, is_dialogues, order_of, read_dialogues
from edge_emotion.evaluation.corpora.vocabulary import split_name
from edge_emotion.evaluation.report.tables import percent
from edge_emotion.events import SCHEMA, TextReading
from edge_emotion.perception.words.heads import SITUATIONS
from edge_emotion.replies.understanding.appraisal import BAD_SITUATIONS, GOOD_SITUATIONS
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.events import Reply

__all__ = ["chosen", "dialogue_lines", "distinct", "evaluate_dialogues", "is_dialogues", "replies_to", "sentiment_of"]
_ROWS = {
    "distinct_1": "Distinct-1",
    "distinct_2": "Distinct-2",
    "suits": "sentiment suits the speaker's",
    "matches": "sentiment leans the speaker's way",
}


def chosen(path: Path, split: str | None, limit: int | None) -> list[Dialogue]:
    """Read the dialogues of a split. A limit takes the same dialogues on every run, from all the labels."""
    dialogues = list(read_dialogues(path))
    if split and any(each.split is None for each in dialogues):
        raise SettingsError(f"{path} is AvaMERG's, whose files are its splits. Leave --split out.")
    found = [each for each in dialogues if not split or each.split == split_name(split)]
    if not found:
        where = f" in the split {split}. Choose train, valid or test, or leave --split out" if split else ". Check it"
        raise InputError(f"{path} has no dialogue with a reply{where}.")
    return sorted(found, key=lambda each: order_of(each.id))[:limit]


def replies_to(dialogue: Dialogue, settings: Settings) -> list["Reply"]:
    """Reply to each turn, given the real turns before it as `reply --history` would be, and never the label."""
    from edge_emotion.api.text import shared_reader
    from edge_emotion.replies.replier import Replier
    from edge_emotion.replies.writing.phrases import load_phrases

    try:
        reader = shared_reader(settings)
        phrases = load_phrases()
        return [Replier(reader, phrases, each.turns[:-1]).reply(each.turns[-1]) for each in dialogue.exchanges]
    except InputError as error:
        raise InputError(f"Dialogue {dialogue.id}: {error}") from None


def evaluate_dialogues(
    path: Path, settings: Settings, split: str | None, limit: int | None, progress: Callable[[float], None] | None
) -> dict[str, Any]:
    from edge_emotion.api.text import shared_reader
    from edge_emotion.perception.words.reader import MAX_CHARACTERS

    dialogues = chosen(path, split, limit)
    judge = shared_reader(settings)
    exchanges = [each for dialogue in dialogues for each in dialogue.exchanges]
    replies = []
    judged: dict[str, list[tuple[str, TextReading]]] = {"ours": [], "human": []}
    for done, dialogue in enumerate(dialogues, 1):
        first = dialogue.exchanges[0]
        answers = replies_to(dialogue, settings)
        replies += answers
        # The label is that of the opening story. Later turns drift, often to no more than thanks.
        if sentiment := sentiment_of(first.label):
            judged["ours"].append((sentiment, judge.read(answers[0].reply or "")))
            judged["human"].append((sentiment, judge.read(first.human[:MAX_CHARACTERS])))
        if progress:
            progress(done / len(dialogues))
    right = [reply.situation == exchange.label for reply, exchange in zip(replies, exchanges, strict=True)]
    return {
        **{"schema": SCHEMA, "type": "dialogue_evaluation", "path": str(path), "split": split},
        **{"dialogues": len(dialogues), "n": len(exchanges), "n_sentiment": len(judged["ours"])},
        "emotion_accuracy": _share(right),
        **_figures([each.reply or "" for each in replies], judged["ours"]),
        "human": _figures([each.human for each in exchanges], judged["human"]),
        "writers": dict(Counter(each.writer for each in replies)),
        "notes": _notes(dialogues, split),
    }


def sentiment_of(label: str) -> str | None:
    """Whether a situation is positive or negative. None if it may be either."""
    return "negative" if label in BAD_SITUATIONS else "positive" if label in GOOD_SITUATIONS else None


def distinct(replies: Sequence[str], n: int) -> float | None:
    """Distinct-n: the percentage of n-grams of words that are unique."""
    words = [re.findall(r"\w+(?:'\w+)?", each.lower().replace("\u2019", "'")) for each in replies]
    grams = [tuple(each[start : start + n]) for each in words for start in range(len(each) - n + 1)]
    return round(100 * len(set(grams)) / len(grams), 2) if grams else None


def _figures(replies: Sequence[str], judged: list[tuple[str, TextReading]]) -> dict[str, float | None]:
    suits = []
    matches = []
    for sentiment, reading in judged:
        other = "positive" if sentiment == "negative" else "negative"
        scores = reading.sentiment_scores
        suits.append(scores is not None and reading.sentiment != other)
        matches.append(scores is not None and scores[sentiment] > scores[other])
    distinctness = {f"distinct_{n}": distinct(replies, n) for n in (1, 2)}
    return {**distinctness, "suits": _share(suits), "matches": _share(matches)}


def _share(hits: list[bool]) -> float | None:
    return round(sum(hits) / len(hits), 4) if hits else None


def _notes(dialogues: list[Dialogue], split: str | None) -> list[str]:
    notes = []
    strays = Counter(each.label for one in dialogues for each in one.exchanges if each.label not in SITUATIONS)
    if strays:
        names = ", ".join(label or "(blank)" for label, _ in strays.most_common(10))
        notes.append(f"{strays.total()} turns have a label that is not one of the 32, and count as wrong: {names}.")
    if any(each.split is None for each in dialogues):
        notes.append("AvaMERG is built on EmpatheticDialogues, so the models may have been trained on these texts.")
    elif any(each.split == "train" for each in dialogues):
        notes.append("The models were trained on EmpatheticDialogues' train split. Use --split test for a fair score.")
    return notes


def dialogue_lines(result: dict[str, Any]) -> list[str]:
    def shown(figures: dict[str, Any], name: str) -> str:
        return f"{figures[name] or 0:.2f}" if name.startswith("distinct") else percent(figures[name])

    return [
        f"{result['dialogues']:,} dialogues, {result['n']:,} replies",
        f"{'':<36}{'ours':>7}{'human':>7}",
        f"{'emotion accuracy, of 32':<36}{percent(result['emotion_accuracy']):>7}",
        *(f"{title:<36}{shown(result, name):>7}{shown(result['human'], name):>7}" for name, title in _ROWS.items()),
        f"Sentiment is of the first reply in {result['n_sentiment']:,} dialogues, as the text model reads it. It suits"
        " unless it is the opposite of the speaker's label. Distinct-n falls as the set grows.",
    ]
