"""Cross-validate heads, on unseen speakers if possible, and keep only those that beat the model alone."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from edge_emotion.evaluation import metrics
from edge_emotion.evaluation.adapt.clips import Clip
from edge_emotion.evaluation.adapt.fitting import UNCHANGED, balance, fit_head
from edge_emotion.evaluation.running import Verdict
from edge_emotion.events import LABELS
from edge_emotion.runtime.adaptation import Fit, Head

FOLDS = 5
L2_PENALTIES = ((20.0, math.inf), (2.0, 3.0), (0.5, 0.5), (0.3, 0.15), (0.3, 0.05))
"""From a site that only needs its calibration mended to one that the model has much to learn about."""


def by_speaker(clips: Sequence[Clip]) -> bool:
    """Not if holding a speaker out would leave nothing to learn from: one speaker, or one for each label."""
    speakers = {
        label: {clip.row.speaker for clip in clips if clip.label == label} for label in {c.label for c in clips}
    }
    return sum(len(names) > 1 for names in speakers.values()) >= 2


def folds(clips: Sequence[Clip]) -> np.ndarray:
    """Each clip's fold. A speaker is in one fold, which is the one that most lacks their labels."""
    whole = by_speaker(clips)
    groups: dict[str | int, list[int]] = {}
    for index, clip in enumerate(clips):
        groups.setdefault(clip.row.speaker if whole and clip.row.speaker else index, []).append(index)
    held: list[Counter[int]] = [Counter() for _ in range(FOLDS)]
    places = np.zeros(len(clips), int)
    for members in sorted(groups.values(), key=len, reverse=True):
        labels = [clips[index].label for index in members]
        places[members] = place = min(range(FOLDS), key=lambda f: (sum(held[f][x] for x in labels), held[f].total()))
        held[place].update(labels)
    return places


def held_out_scores(clips: Sequence[Clip], fit: Callable[[Sequence[Clip]], Head]) -> np.ndarray:
    """Each clip's scores, from a head that was fitted without its fold."""
    places, scores = folds(clips), np.zeros((len(clips), len(LABELS)))
    for fold in np.unique(places):
        head = fit([clip for clip, place in zip(clips, places, strict=True) if place != fold])
        scores[places == fold] = [clip.scores(head) for clip, place in zip(clips, places, strict=True) if place == fold]
    return scores


def log_loss(clips: Sequence[Clip], scores: np.ndarray) -> float:
    """The log loss, floored so that one wrong label does not decide."""
    right = scores[np.arange(len(clips)), [clip.label for clip in clips]]
    return float(-np.mean(balance(clips) * np.log(right + 0.02)))


def best_head(clips: Sequence[Clip], on_features: bool) -> Head:
    """With the penalty that does best on held-out folds of these same clips."""
    fits = [
        partial(fit_head, offset_penalty=offset_penalty, l2_penalty=l2_penalty, on_features=on_features)
        for offset_penalty, l2_penalty in (L2_PENALTIES if len(clips) > FOLDS else L2_PENALTIES[:1])
    ]
    return (min(fits, key=lambda fit: log_loss(clips, held_out_scores(clips, fit))) if fits[1:] else fits[0])(clips)


MIN_CLIPS_FOR_FEATURES = 20
"""With fewer, the weights would be little more than single clips' features."""
Figures = dict[str, Any]


def judge(clips: list[Clip], identity: str, min_confidence: float) -> tuple[Fit | None, Figures]:
    """Each head is judged by folds that had no part in fitting it, nor in choosing its penalty."""
    rich = clips[0].features.size > 0 and len(clips) >= MIN_CLIPS_FOR_FEATURES
    fitters = {"logits": partial(best_head, on_features=False)}
    fitters |= {"features": partial(best_head, on_features=True)} if rich else {}
    before = _figures(clips, np.array([clip.scores(None) for clip in clips]), min_confidence)
    tried = {name: _figures(clips, held_out_scores(clips, fit), min_confidence) for name, fit in fitters.items()}
    heads = {name: fitters[name](clips) for name, after in tried.items() if not _objection(clips, before, after)}
    used = list(heads or tried)[-1]
    counts = Counter(clip.label for clip in clips)
    figures = {
        "accepted": bool(heads),
        "reason": _objection(clips, before, tried[used]),
        "head": used,
        "clips": {label: counts[index] for index, label in enumerate(LABELS)},
        "folds_by": "speaker" if by_speaker(clips) else "clip",
        "before": before,
        "after": tried[used],
        "after_on_logits": tried["logits"] if "logits" in heads else before,
    }
    return Fit(identity, heads.get("logits", UNCHANGED), heads.get("features")) if heads else None, figures


def _figures(clips: Sequence[Clip], scores: np.ndarray, min_confidence: float) -> Figures:
    judged = [(clip.row, clip.verdict(each, min_confidence)) for clip, each in zip(clips, scores, strict=True)]
    top_scores = metrics.headline([(row, Verdict((verdict.top or "",))) for row, verdict in judged])
    return {
        **metrics.headline(judged),
        "calibration_error": metrics.confidence_figures(judged)["calibration_error"],
        "log_loss": log_loss(clips, scores),
        "uar_of_top_score": top_scores["uar"],
        "war_of_top_score": top_scores["war"],
    }


def _objection(clips: Sequence[Clip], before: Figures, after: Figures) -> str | None:
    """Why a head is refused, if it is. Its top scores count, as one that is less sure may rightly abstain more."""
    if any(after[name] < before[name] - 1e-9 for name in ("war_of_top_score", "uar_of_top_score")):
        return "worse"
    # Labels that have nothing to do with the clips can beat a model that is wrong about them, by luck or by guessing.
    counts = np.array(list(Counter(clip.label for clip in clips).values()))
    chance = 1 / len(counts)
    error = np.sqrt(np.sum(chance * (1 - chance) / counts)) / len(counts)
    if after["uar_of_top_score"] < chance + 2 * error:
        return "chance"
    return "no_better" if after["log_loss"] >= before["log_loss"] else None
