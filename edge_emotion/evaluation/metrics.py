"""Scores from verdicts. An abstention is wrong everywhere but in `war_when_labelled`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.running import Verdict
from edge_emotion.events import LABELS

HEADLINE = ("war", "uar", "macro_f1", "weighted_f1", "coverage")
DRAWS = 1000
MIN_SPEAKERS = 2
BINS = 10
NO_LABEL = "none"

Judged = Sequence[tuple[Row, Verdict]]


def labels_in(judged: Judged) -> list[str]:
    """List the labels that are true or given in any row. The seven come first, in their usual order."""
    found = {label for row, verdict in judged for label in (*row.truth, *verdict.labels)}
    return [label for label in LABELS if label in found] + sorted(found.difference(LABELS))


def _counts(judged: Judged, labels: list[str]) -> np.ndarray:
    """A line for each row: for each label whether it is right, true and given; then whether any is given, and 1."""
    true = np.array([[label in row.truth for label in labels] for row, _ in judged])
    given = np.array([[label in verdict.labels for label in labels] for _, verdict in judged])
    return np.column_stack([true & given, true, given, given.any(1), np.ones(len(judged))])


def _figures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Compute the headline figures from sums of `_counts`. Means are over the labels that are true of some row."""
    right, true, given = np.split(sums[..., :-2], 3, axis=-1)
    f1 = 2 * right / np.maximum(true + given, 1)
    labels = (true > 0).sum(-1)
    return {
        "war": right.sum(-1) / true.sum(-1),
        "uar": (right / np.maximum(true, 1)).sum(-1) / labels,
        "macro_f1": f1.sum(-1) / labels,
        "weighted_f1": (f1 * true).sum(-1) / true.sum(-1),
        "coverage": sums[..., -2] / sums[..., -1],
    }


def headline(judged: Judged) -> dict[str, Any]:
    """Compute accuracy (WAR), mean recall (UAR), macro and weighted F1, and coverage."""
    figures = _figures(_counts(judged, labels_in(judged)).sum(0))
    return {"n": len(judged), **{name: float(value) for name, value in figures.items()}}


def intervals(judged: Judged) -> dict[str, Any]:
    """Compute 95% confidence intervals by a bootstrap that draws whole speakers, as one speaker's clips are alike.

    Few speakers can agree by chance, and few rows can all be right. So no interval is narrower than the bootstrap
    over rows, or than Wilson's for a share of that many rows.
    """
    counts = _counts(judged, labels_in(judged))
    speakers = [row.speaker for row, _ in judged]
    ends = [_bootstrap(counts)]
    whole = _figures(counts.sum(0))
    by = "row"
    units = len(counts)
    ends.append({name: _wilson(float(whole[name]), len(counts)) for name in HEADLINE})
    if len(set(filter(None, speakers))) >= MIN_SPEAKERS:
        names, owners = np.unique([name or f"\n{index}" for index, name in enumerate(speakers)], return_inverse=True)
        sums = np.zeros((len(names), counts.shape[1]))
        by = "speaker"
        units = len(names)
        np.add.at(sums, owners, counts)
        ends.append(_bootstrap(sums))
    spans = {name: [float(whole[name]), *(end for each in ends for end in each.get(name, ()))] for name in HEADLINE}
    return {"by": by, "units": units, **{name: [min(span), max(span)] for name, span in spans.items()}}


def _bootstrap(counts: np.ndarray) -> dict[str, list[float]]:
    # Drawing from the distinct lines is far quicker, and the order of the rows then makes no difference.
    kinds, repeats = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(counts), repeats / len(counts), DRAWS) @ kinds.astype(float)
    return {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in _figures(drawn).items()}


def _wilson(share: float, n: int, z: float = 1.96) -> list[float]:
    middle = share + z**2 / (2 * n)
    half = z * (share * (1 - share) / n + z**2 / (4 * n**2)) ** 0.5
    return [min(max((middle + side * half) / (1 + z**2 / n), 0.0), 1.0) for side in (-1, 1)]


def per_label(judged: Judged) -> dict[str, dict[str, Any]]:
    labels = labels_in(judged)
    columns = zip(labels, *np.split(_counts(judged, labels).sum(0)[:-2], 3), strict=True)
    return {
        label: {
            "n": int(true),
            "recall": right / true,
            "precision": right / given if given else None,
            "f1": 2 * right / (true + given),
        }
        for label, right, true, given in columns
        if true
    }


def confusion(judged: Judged) -> dict[str, dict[str, int]] | None:
    """For each true label, how often each was given. There is none where rows have several labels."""
    if any(row.joiner for row, _ in judged):
        return None
    labels = labels_in(judged)
    pairs = Counter((row.truth[0], *(verdict.labels or [NO_LABEL])) for row, verdict in judged)
    true = {label for label, _ in pairs}
    return {row: {given: pairs[row, given] for given in (*labels, NO_LABEL)} for row in labels if row in true}


def confidence_figures(judged: Judged) -> dict[str, Any]:
    """Measure calibration: how well the top score predicts a right answer, over the rows that have scores."""
    scored = [(verdict.confidence, verdict.top in row.truth) for row, verdict in judged if verdict.confidence]
    if not scored:
        return {"calibration_error": None, "reliability": [], "coverage_curve": []}
    confidence, right = np.array(scored, float).T
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    reliability = [
        {"n": int(chosen.sum()), "confidence": confidence[chosen].mean(), "accuracy": right[chosen].mean()}
        for chosen in (bins == each for each in np.unique(bins))
    ]
    curve = [
        {"min_confidence": step / 20, "coverage": kept.sum() / len(judged), "accuracy": right[kept].mean()}
        for step in range(20)
        if (kept := confidence >= step / 20).any()
    ]
    error = sum(each["n"] * abs(each["confidence"] - each["accuracy"]) for each in reliability) / len(scored)
    return {"calibration_error": error, "reliability": reliability, "coverage_curve": curve}


def per_question(judged: Judged) -> dict[str, float]:
    """MME-Emotion's recognition score is recall alone, which naming every label would win; so F1 goes with it."""
    sizes = np.array(
        [(len({*row.truth} & {*given.labels}), len(row.truth), len(given.labels)) for row, given in judged]
    )
    right, true, given = sizes.T
    return {"recognition": float(np.mean(right / true)), "question_f1": float(np.mean(2 * right / (true + given)))}


def all_figures(judged: Judged) -> dict[str, Any]:
    labelled = [(row, verdict) for row, verdict in judged if verdict.labels]
    return {
        **headline(judged),
        "war_when_labelled": headline(labelled)["war"] if labelled else None,
        "intervals": intervals(judged),
        "labels": per_label(judged),
        "confusion": confusion(judged),
        **confidence_figures(judged),
    }
