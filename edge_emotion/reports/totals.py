"""Adds up the visits and the running time of one period."""

from array import array
from collections import Counter
from collections.abc import Sequence
from operator import add

from edge_emotion.events import LABELS
from edge_emotion.reports.result import Period


class Totals:
    """It keeps 8 bytes for each visit, for an exact median, and nothing else that grows with them."""

    def __init__(self) -> None:
        self.visits = 0
        self.held_back = 0
        self.up_seconds = 0.0
        self.paused_seconds = 0.0
        self.blind_seconds = 0.0
        self._stays = array("d")
        self._group_stays: list[tuple[float, int]] = []
        self._label_sums = [0.0] * len(LABELS)
        self._happier = 0.0
        self._judged = 0

    def add(self, visits: int, seconds: float | None, shares: Sequence[float] | None, happier: float | None) -> None:
        """Take one visit, or an aggregate of several with their median stay and the share who left happier."""
        self.visits += visits
        if seconds is not None and visits == 1:
            self._stays.append(seconds)
        elif seconds is not None:
            self._group_stays.append((seconds, visits))
        if shares:
            weighted = shares if visits == 1 else [visits * share for share in shares]
            self._label_sums = list(map(add, self._label_sums, weighted))
        if happier is not None:
            self._happier += visits * happier
            self._judged += visits

    def merge(self, other: "Totals") -> None:
        self.visits += other.visits
        self.held_back += other.held_back
        self.up_seconds += other.up_seconds
        self.paused_seconds += other.paused_seconds
        self.blind_seconds += other.blind_seconds
        self._stays += other._stays
        self._group_stays += other._group_stays
        self._label_sums = list(map(add, self._label_sums, other._label_sums))
        self._happier += other._happier
        self._judged += other._judged

    def period(self, start: str) -> Period:
        labelled = sum(self._label_sums)
        shares = None
        if labelled:
            shares = {label: round(part / labelled, 3) for label, part in zip(LABELS, self._label_sums, strict=True)}
        return Period(
            start=start,
            visits=self.visits,
            median_seconds=self._median_stay(),
            happier_share=round(self._happier / self._judged, 3) if self._judged else None,
            shares=shares,
            up_seconds=round(self.up_seconds, 1),
            paused_seconds=round(self.paused_seconds, 1),
            blind_seconds=round(self.blind_seconds, 1),
            held_back=self.held_back,
        )

    def _median_stay(self) -> float | None:
        """Each visitor of an aggregate is taken to have stayed for that aggregate's median."""
        counts = Counter(self._stays)
        for seconds, visits in self._group_stays:
            counts[seconds] += visits
        half = counts.total() / 2
        passed = 0
        lower = None
        for seconds in sorted(counts):
            passed += counts[seconds]
            if lower is None and passed >= half:
                lower = seconds
            if lower is not None and passed > half:
                return round((lower + seconds) / 2, 2)
        return None
