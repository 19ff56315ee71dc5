"""Answer a question in its own label set. Every mapping from our outputs to other people's labels is here."""

from collections.abc import Mapping, Sequence
from typing import Any

from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.vocabulary import meaning
from edge_emotion.events import LABELS, TextReading
from edge_emotion.perception.words.heads import FINE, GRADES, INTENTS, SENTIMENTS

STAND_INS = {
    "neutral": ("calm", "peace"),
    "happy": ("excited", "excitement", "pleasure"),
    "angry": ("frustration", "annoyance"),
    "fear": ("worried", "anxiety"),
    "disgust": ("aversion", "contempt"),
}
"""Where a label set lacks one of the seven, the first of these that it has is answered in its place."""
FROM_WORDS = {
    **{label: label for label in FINE if meaning(label) not in LABELS},
    **{"excited": "excitement", "frustration": "annoyance", "shy": "embarrassment", "affection": "love"},
    **{"sympathy": "caring", "yearning": "desire", "esteem": "admiration", "anticipation": "optimism"},
    **dict.fromkeys(("worried", "anxiety", "disquietment"), "nervousness"),
    **dict.fromkeys(("doubt", "doubt confusion"), "confusion"),
}
"""Labels that only words can show, with the text model's fine label for each."""
POLARITY = {"neutral": 0, "happy": 1, "sad": -1, "angry": -1, "fear": -1, "disgust": -1}
"""Surprise can be either, and is left out."""
NINE_GRADES = {
    f"{strength}{side}": sign * grade
    for side, sign in (("negative", -1), ("positive", 1))
    for strength, grade in (("weak ", 0.28), ("", 0.56), ("strong ", 0.84), ("very strong ", 1.1))
} | {"neutral": 0.0}
FIVE_GRADES = dict(zip(GRADES, (-1.0, -0.5, 0.0, 0.5, 1.0), strict=True))
"""Where each grade lies on a line from -1, surely negative, to 1."""
ALSO_NAMED = 0.4
"""Where several labels may be given: those with this share of the top score, three at most."""

Scores = Mapping[str, float]


def _kind(choices: Sequence[str]) -> str:
    labels = set(map(meaning, choices))
    if labels & {"positive", "negative"}:
        return "sentiment" if labels <= set(SENTIMENTS) else "grade"
    return "intent" if len(labels & set(INTENTS)) > 1 else "emotion"


def _grades(choices: Sequence[str]) -> Mapping[str, float]:
    return FIVE_GRADES if set(map(meaning, choices)) <= FIVE_GRADES.keys() else NINE_GRADES


def _from_seven(choices: Sequence[str]) -> dict[str, str]:
    """Each choice that one of the seven can answer, with that one."""
    labels = set(map(meaning, choices))
    pairs = [(next((each for each in (ours, *STAND_INS.get(ours, ())) if each in labels), ""), ours) for ours in LABELS]
    return {theirs: ours for theirs, ours in pairs if theirs}


def mapping(choices: Sequence[str], words: bool) -> dict[str, str | None]:
    """For each choice, the output of ours that answers it, or None."""
    kind = _kind(choices)
    ours = _from_seven(choices)
    if kind in ("sentiment", "grade"):
        ours = dict.fromkeys(SENTIMENTS if kind == "sentiment" else _grades(choices), "sentiment")
    elif words:
        finer = (
            dict.fromkeys(INTENTS, "intent") if kind == "intent" else {a: f"fine: {b}" for a, b in FROM_WORDS.items()}
        )
        ours = {**ours, **finer} if kind == "intent" else {**finer, **ours}
    return {meaning(choice): ours.get(meaning(choice)) for choice in choices}


def answer(row: Row, shown: Scores | None, said: TextReading | None) -> tuple[tuple[str, ...], float | None]:
    """The labels and the top one's probability, from the face's or voice's scores, from the words, or from both.

    A question is a forced choice, so any evidence at all gets an answer.
    """
    said = said if said and said.scores else None
    if not shown and not said:
        return (), None
    if _kind(row.choices) == "grade":
        return _grade(_grades(row.choices), list(map(meaning, row.choices)), shown, said), None
    scores = choice_scores(row, shown, said)
    ranked = sorted(scores, key=lambda label: -scores[label])
    if row.joiner or len(ranked) < 2:
        return tuple(label for label in ranked[:3] if scores[label] >= ALSO_NAMED * scores[ranked[0]]), None
    return (ranked[0],), scores[ranked[0]]


def choice_scores(row: Row, shown: Scores | None, said: TextReading | None) -> dict[str, float]:
    """Score each choice that we can express. Where only one may be chosen, the scores add up to 1.

    A grade is chosen by its place on a line, so grades have no scores.
    """
    said = said if said and said.scores else None
    kind = _kind(row.choices)
    labels = list(map(meaning, row.choices))
    if kind == "grade" or not (shown or said):
        return {}
    if kind == "sentiment":
        scores = _mean(shown and _sentiment(shown), said and said.sentiment_scores)
    elif kind == "intent" and said:
        scores = _mean(said.intent_scores)
    else:
        seven = _mean(shown, said and said.scores)
        scores = {theirs: seven[ours] for theirs, ours in _from_seven(row.choices).items()}
        if said and said.fine:
            scores = {**{label: said.fine[FROM_WORDS[label]] for label in labels if label in FROM_WORDS}, **scores}
    scores = {label: scores[label] for label in labels if label in scores}
    total = 1 if row.joiner else sum(scores.values()) or 1
    return {label: score / total for label, score in scores.items()}


def _mean(*parts: Any) -> dict[str, float]:
    given = [part for part in parts if part]
    return {label: sum(part[label] for part in given) / len(given) for label in given[0]}


def _sentiment(shown: Scores) -> dict[str, float]:
    sides = zip(SENTIMENTS, (-1, 0, 1), strict=True)
    return {name: sum(shown[label] for label in POLARITY if POLARITY[label] == side) for name, side in sides}


def _grade(places: Scores, labels: list[str], shown: Scores | None, said: TextReading | None) -> tuple[str, ...]:
    leanings = [sum(shown[label] * side for label, side in POLARITY.items())] if shown else []
    if said and said.grade_scores:
        leanings.append(sum(said.grade_scores[grade] * place for grade, place in FIVE_GRADES.items()))
    leaning = sum(leanings) / len(leanings)
    return tuple(
        sorted((label for label in labels if label in places), key=lambda each: abs(places[each] - leaning))[:1]
    )


def as_written(row: Row, labels: Sequence[str]) -> str:
    spelled = {meaning(choice): choice for choice in row.choices}
    return row.joiner.join(spelled.get(label, label) for label in labels)
