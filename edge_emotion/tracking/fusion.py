"""Face, voice and words into one set of scores, and those into the fields of a result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LABELS, Channel
from edge_emotion.evidence import Evidence, ramp
from edge_emotion.tracking.learned_fusion import FusionWeights

FLAT_SHARE = 0.05
"""Most of what is said is plain in its wording whatever the speaker feels, so flat words keep this much trust."""
CALM_SHARE = 0.05
"""What a neutral face or voice keeps beside emotional words: bad news is often told calmly."""
FLOOR = 0.02
"""Added to every score, so that no channel can rule a label out alone."""
MIN_QUALITY = 0.12
CONFIDENT = 0.6
"""The top score from which a channel can take part in a conflict."""
CLEAR = 0.3
"""The quality from which it can, and from which the fusion model alone combines face and voice."""
# Where each label lies on the circle of valence and arousal, by convention. These are not measured.
VALENCE = np.array([0.0, 0.8, -0.7, -0.6, -0.65, -0.7, 0.2])
AROUSAL = np.array([0.0, 0.45, -0.4, 0.7, 0.75, 0.3, 0.8])


@dataclass(frozen=True)
class Fused:
    """The combined scores, the evidence that went into them, and each channel's share of the result."""

    scores: np.ndarray
    channels: Mapping[str, Evidence]
    weights: Mapping[str, float]

    @property
    def quality(self) -> float:
        """Best quality among the channels. Words count only if their weight is at least 0.5."""
        return max(each.quality for name, each in self.channels.items() if name != "words" or self.weights[name] >= 0.5)

    @property
    def confident_labels(self) -> dict[str, str]:
        """The label of each channel that is sure of one. Flat words contradict nothing."""
        labels = {name: _best(each.scores) for name, each in self.channels.items() if each.quality >= CLEAR}
        return {
            name: label
            for name, (label, score) in labels.items()
            if score >= CONFIDENT and (name, label) != ("words", "neutral")
        }

    @property
    def conflict(self) -> bool:
        return len(self.channels) > 1 and len(set(self.confident_labels.values())) > 1


def emotionality(words: Evidence) -> float:
    """Up to 1 for words that plainly show an emotion. Scores that are spread thin are as flat as neutral ones."""
    return ramp(words.scores[0], 0.45, 0.15) * ramp(words.scores[1:].max(), 0.2, 0.4)


def _calm(shown: Evidence) -> float:
    return ramp(shown.scores[0], 0.25, 0.6)


def fuse(
    face: Evidence | None,
    voice: Evidence | None,
    words: Evidence | None = None,
    learned: FusionWeights | None = None,
    **others: Evidence | None,
) -> Fused | None:
    """Combine the channels' evidence; `others` are any further nonverbal ones. One channel alone is left as it is.

    Face and voice show the same thing, so they are multiplied: by the fusion model's `learned` weights, or without
    them in a geometric mean, weighted by trust and quality. Words may tell what neither shows, so they are mixed in,
    and cannot be vetoed.
    """
    shown = {name: evidence for name, evidence in {"face": face, "voice": voice, **others}.items() if evidence}
    if not shown:
        return Fused(words.scores, {"words": words}, {"words": 1.0}) if words else None
    if len(shown) == 1 and not words:
        ((name, only),) = shown.items()
        return Fused(only.scores, shown, {name: 1.0})
    emotional = emotionality(words) * words.quality if words else 0.0
    kept = {name: 1 - (1 - CALM_SHARE) * emotional * _calm(evidence) for name, evidence in shown.items()}
    weights = np.array(
        [CHANNELS[name].trust * evidence.quality * kept[name] + 1e-6 for name, evidence in shown.items()]
    )
    scores = np.array([evidence.scores for evidence in shown.values()])
    if learned and face and voice:
        # As one channel fades, the model's part does too, so that there is no jump when the other is left alone.
        part = ramp(min(face.quality, voice.quality), 0.0, CLEAR)
        learned_scores, shares = learned.combine(face, voice)
        if part < 1:
            learned_scores = part * learned_scores + (1 - part) * _geometric_mean(scores[:2], weights[:2])
        scores[:2] = learned_scores
        weights[:2] = part * weights[:2].sum() * shares + (1 - part) * weights[:2]
    pooled = _geometric_mean(scores, weights)
    used = dict(shown)
    if words:
        words_weight = CHANNELS["words"].trust * max(emotional, FLAT_SHARE * words.quality)
        pooled = (weights.sum() * pooled + words_weight * words.scores) / (weights.sum() + words_weight)
        used["words"] = words
        weights = np.append(weights, words_weight)
    return Fused(pooled, used, dict(zip(used, (weights / weights.sum()).tolist(), strict=True)))


def _geometric_mean(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    pooled = np.maximum(np.exp(weights / weights.sum() @ np.log(scores + FLOOR)) - FLOOR, 0)
    return pooled / pooled.sum()


def top_label(scores: np.ndarray, quality: float, min_confidence: float) -> str | None:
    """The best label, if the evidence is good enough to name one."""
    label, score = _best(scores)
    return label if quality >= MIN_QUALITY and score >= min_confidence else None


def _best(scores: np.ndarray) -> tuple[str, float]:
    """The label with the top score, and that score."""
    values = scores.tolist()
    score = max(values)
    return LABELS[values.index(score)], score


def result_fields(fused: Fused | None, label: str | None, absent: str, min_confidence: float) -> dict[str, Any]:
    """The fields that a person and a summary share. `absent` is the reason to give when there is no evidence."""
    fields: dict[str, Any] = dict.fromkeys(("label", "confidence", "scores", "valence", "arousal", *CHANNELS))
    if fused is None:
        return {**fields, "reason": absent, "conflict": False}
    for name, evidence in fused.channels.items():
        own_label = top_label(evidence.scores, evidence.quality, min_confidence)
        fields[name] = Channel(own_label, _named(evidence.scores), round(fused.weights[name], 3))
    scores = _named(fused.scores)
    return {
        **fields,
        "label": label,
        "reason": None if label else "uncertain" if fused.quality >= MIN_QUALITY else "low_quality",
        "confidence": scores[label] if label else None,
        "scores": scores,
        "valence": round(float(fused.scores @ VALENCE), 3),
        "arousal": round(float(fused.scores @ AROUSAL), 3),
        "conflict": fused.conflict,
    }


def _named(scores: np.ndarray) -> dict[str, float]:
    return {label: round(1e4 * score) / 1e4 for label, score in zip(LABELS, scores.tolist(), strict=True)}
