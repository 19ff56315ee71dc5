"""Outcomes as the one object that `evaluate` prints. docs/evaluation.md describes each field."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.errors import SettingsError
from edge_emotion.evaluation import metrics
from edge_emotion.evaluation.answers import as_written, mapping
from edge_emotion.evaluation.corpora.corpus import Corpus, check_column
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.vocabulary import plain
from edge_emotion.evaluation.running import Outcome

MAX_GROUPS = 500


def judged(outcomes: Sequence[Outcome], channel: str = "fused") -> metrics.Judged:
    return [(outcome.row, outcome.verdicts[channel]) for outcome in outcomes if channel in outcome.verdicts]


def score(outcomes: Sequence[Outcome], by: Sequence[str] = ()) -> dict[str, Any]:
    """The fused figures, with each channel's, each group's and each task's below them. Some row must have been read."""
    read = [each for each in outcomes if not each.error]
    parts = {name: judged(outcomes, name) for name in CHANNELS}
    result = {
        **metrics.all_figures(judged(read)),
        "abstentions": dict(Counter(each.reason for each in read if each.reason).most_common()),
        "channels": {name: metrics.all_figures(part) for name, part in parts.items() if part},
        "groups": {name: _groups(read, name) for name in by},
    }
    if questions := [each for each in read if each.row.choices]:
        result["tasks"] = {name or "all": _task(part) for name, part in _divided(questions, "task").items()}
    return result


def check_groups(rows: Sequence[Row], by: Sequence[str]) -> None:
    for name in by:
        check_column(rows, name, "--by")
        if len({row.columns.get(plain(name), "").casefold() for row in rows}) > MAX_GROUPS:
            raise SettingsError(f"--by {name} is past the limit of {MAX_GROUPS} groups. Choose a coarser column.")


def _divided(outcomes: Sequence[Outcome], column: str) -> dict[str, list[Outcome]]:
    """Group outcomes by a column. `Female` and `female` are one group, under its commonest spelling."""
    parts = defaultdict(list)
    name = plain(column)
    for outcome in outcomes:
        parts[outcome.row.columns.get(name, "").casefold()].append(outcome)
    spelled = {key: Counter(each.row.columns.get(name, "") for each in part) for key, part in parts.items()}
    return {max(sorted(spelled[key]), key=spelled[key].__getitem__): parts[key] for key in sorted(parts)}


def _groups(outcomes: Sequence[Outcome], column: str) -> dict[str, Any]:
    parts = {name: judged(part) for name, part in _divided(outcomes, column).items()}
    values = {name: {**metrics.headline(part), "intervals": metrics.intervals(part)} for name, part in parts.items()}
    named = list(filter(None, parts))
    if len(named) < 2:
        return {"values": values, "gap": None}
    gap: dict[str, Any] = {name: _spread([values[each][name] for each in named]) for name in metrics.HEADLINE}
    # A group that lacks the hard labels would seem to be better served.
    recalls = [metrics.per_label(parts[each]) for each in named]
    shared = [label for label in recalls[0] if all(label in each for each in recalls)]
    means = [sum(each[label]["recall"] for label in shared) / len(shared) for each in recalls if shared]
    return {"values": values, "gap": {**gap, "shared_labels": shared, "uar_shared": _spread(means) if means else None}}


def _spread(values: list[float]) -> float:
    return max(values) - min(values)


def _task(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    answerable: dict[str, str | None] = {}
    for choices, words in sorted({(each.row.choices, "words" in each.verdicts) for each in outcomes}):
        answerable |= {label: ours or answerable.get(label) for label, ours in mapping(choices, words).items()}
    return {
        **metrics.headline(judged(outcomes)),
        **metrics.per_question(judged(outcomes)),
        "intervals": metrics.intervals(judged(outcomes)),
        "from_words_alone": sum(not each.row.path for each in outcomes),
        "mapping": {label: ours for label, ours in answerable.items() if ours},
        "inexpressible": [label for label, ours in answerable.items() if not ours],
    }


def accounts(corpus: Corpus, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """What became of every row that is not in the figures."""
    unreadable = [{"path": each.row.name, "message": each.error} for each in outcomes if each.error]
    return {
        "left_out": {
            "missing": len(corpus.missing),
            "unreadable": len(unreadable),
            "unlabelled": corpus.unlabelled,
            "inexpressible": sum(corpus.inexpressible.values()),
            "not_selected": corpus.not_selected,
        },
        "missing": [row.name for row in corpus.missing],
        "unreadable": unreadable,
        "inexpressible": corpus.inexpressible,
        "label_map": corpus.label_map,
    }


def degradation(
    strengths: Mapping[str, float], seed: int, clean: Sequence[Outcome], worse: Sequence[Outcome]
) -> dict[str, Any]:
    """Compare the clean and the degraded run, over the rows that could be read in both."""
    pairs = [pair for pair in zip(clean, worse, strict=True) if not any(each.error for each in pair)]
    before, after = (metrics.headline(judged(side)) for side in zip(*pairs, strict=True))
    loss = {name: before[name] - after[name] for name in metrics.HEADLINE}
    return {"kinds": dict(strengths), "seed": seed, "clean": before, "loss": loss}


def answer_file(corpus: Corpus, outcomes: Sequence[Outcome]) -> list[dict[str, str]]:
    """List the answers in MME-Emotion's format. A row with no answer has an empty one."""
    given = [(each.row, each.verdicts["fused"].labels if each.verdicts else ()) for each in outcomes]
    return [
        {"video_id": row.name, "ground_truth": row.label, "model_response": as_written(row, labels)}
        for row, labels in given + [(row, ()) for row in corpus.missing]
    ]


def rounded(value: Any) -> Any:
    """Round every float in a nested result to six places."""
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return round(float(value), 6) if isinstance(value, float) else value
