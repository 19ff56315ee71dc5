"""Steadiness over time: a sliding window over evidence, and hysteresis on the label."""

from collections import deque
from operator import mul

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence
from edge_emotion.tracking.fusion import MIN_QUALITY, Fused, top_label

CLEAR_LEAD = 0.35
"""A label that leads by this much takes over after the hold time. With half the lead it takes four times as long."""
RELEASE = 0.6
"""A label that is already shown stays until its score or the quality falls below this times what it took to show."""
LEAST_WEIGHT = 1e-3
"""Added to each quality, so that evidence with none still has a mean."""


class Mean:
    """A running mean of evidence, in which better evidence counts for more."""

    def __init__(self) -> None:
        self._scores = np.zeros(len(LABELS))
        self._quality = 0.0
        self._weight = 0.0

    def add(self, evidence: Evidence, weight: float = 1.0) -> None:
        weight *= evidence.quality + LEAST_WEIGHT
        self._scores += weight * evidence.scores
        self._quality += weight * evidence.quality
        self._weight += weight

    def result(self) -> Evidence | None:
        return Evidence(self._scores / self._weight, self._quality / self._weight) if self._weight else None


class Window:
    """One channel's evidence of the last seconds. The newer counts for more."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: deque[tuple[float, Evidence]] = deque(maxlen=4096)

    def add(self, time: float, evidence: Evidence) -> None:
        self._entries.append((time, evidence))

    def mean(self, time: float) -> Evidence | None:
        while self._entries and time - self._entries[0][0] >= self._seconds:
            self._entries.popleft()
        if not self._entries:
            return None
        recencies = [1 - max(time - then, 0) / self._seconds for then, _ in self._entries]
        qualities = [evidence.quality for _, evidence in self._entries]
        weights = [recency * (quality + LEAST_WEIGHT) for recency, quality in zip(recencies, qualities, strict=True)]
        total = sum(weights)
        scores = np.dot(weights, [evidence.scores for _, evidence in self._entries]) / total
        quality = sum(map(mul, weights, qualities)) / total
        # A channel that has fallen silent fades, or an old word would outweigh a new smile to its last moment.
        return Evidence(scores, quality * recencies[-1])


class SteadyLabel:
    """A label that changes only when another has clearly led for a while."""

    def __init__(self, hold_seconds: float, min_confidence: float) -> None:
        self._hold_seconds = hold_seconds
        self._min_confidence = min_confidence
        self.label: str | None = None
        self._rival: str | None = None
        self._last: str | None = None
        self._time = 0.0
        self._held = 0.0

    def update(self, time: float, fused: Fused | None, at_once: bool = False) -> str | None:
        """`at_once` is for news that cannot be a flicker, and need not hold."""
        elapsed = time - self._time
        self._time = time
        if fused is None:
            self.label = None
            self._held = 0.0
            return None
        wanted = top_label(fused.scores, fused.quality, self._min_confidence)
        shown = fused.scores[LABELS.index(self.label)] if self.label else 0.0
        supported = shown >= RELEASE * self._min_confidence and fused.quality >= RELEASE * MIN_QUALITY
        if not supported:
            self.label = None  # Its successor must still hold, so there may be no label in between.
        if wanted and (at_once or (self.label is None and self._last in (None, wanted))):
            self.label = self._last = wanted
        if wanted == self.label or (wanted is None and supported):
            self._rival = self.label
            self._held = 0.0
            return self.label

        urgency = min((fused.scores.max() - shown) / CLEAR_LEAD, 1.0) ** 2 if supported else 1.0
        self._held = self._held + urgency * elapsed if wanted == self._rival else 0.0
        self._rival = wanted
        if self._held >= self._hold_seconds - 1e-6:
            self.label = wanted
            self._last = wanted or self._last
            self._held = 0.0
        return self.label
