"""Face and voice into one set of scores, and those into the fields of a result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_emotion.events import Channel
from edge_emotion.evidence import Evidence
from edge_emotion.labels import LABELS

TRUST = {"face": 0.6, "voice": 0.4}
"""In proportion to how often one rater names the acted emotion in CREMA-D: 57% by face, 40% by voice."""
FLOOR = 0.02
"""Added to every score, so that no channel can rule a label out alone."""
MIN_QUALITY = 0.12
CONFIDENT, CLEAR = 0.6, 0.3
"""The top score and the quality at which a channel can take part in a conflict."""
# Where each label lies on the circle of valence and arousal, by convention. These are not measured.
VALENCE = np.array([0.0, 0.8, -0.7, -0.6, -0.65, -0.7, 0.2])
AROUSAL = np.array([0.0, 0.45, -0.4, 0.7, 0.75, 0.3, 0.8])


@dataclass(frozen=True)
class Fused:
    scores: np.ndarray
    channels: Mapping[str, Evidence]
    weights: Mapping[str, float]

    @property
    def quality(self) -> float:
        return max(evidence.quality for evidence in self.channels.values())

    @property
    def conflict(self) -> bool:
        sure = [each for each in self.channels.values() if each.scores.max() >= CONFIDENT and each.quality >= CLEAR]
        return len({int(each.scores.argmax()) for each in sure}) > 1


def fuse(face: Evidence | None, voice: Evidence | None) -> Fused | None:
    """A geometric mean of the channels, weighted by trust and quality. One channel alone is left as it is."""
    channels = {name: evidence for name, evidence in (("face", face), ("voice", voice)) if evidence}
    if not channels:
        return None
    weights = np.array([TRUST[name] * evidence.quality + 1e-6 for name, evidence in channels.items()])
    weights /= weights.sum()
    scores = np.array([evidence.scores for evidence in channels.values()])
    pooled = np.maximum(np.exp(weights @ np.log(scores + FLOOR)) - FLOOR, 0)
    return Fused(pooled / pooled.sum(), channels, dict(zip(channels, weights.tolist(), strict=True)))


def top_label(scores: np.ndarray, quality: float, min_confidence: float) -> str | None:
    """The best label, if the evidence is good enough to name one."""
    return LABELS[int(scores.argmax())] if quality >= MIN_QUALITY and scores.max() >= min_confidence else None


def result_fields(fused: Fused | None, label: str | None, absent: str, min_confidence: float) -> dict[str, Any]:
    """The fields that a person and a summary share. `absent` is the reason to give when there is no evidence."""
    fields: dict[str, Any] = dict.fromkeys(("label", "confidence", "scores", "valence", "arousal", *TRUST))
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
    return dict(zip(LABELS, scores.round(4).tolist(), strict=True))
