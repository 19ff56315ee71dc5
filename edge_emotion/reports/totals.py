"""Adds up the visits and the running time of one period."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import add

from edge_emotion.events import LABELS
from edge_emotion.reports.result import Period

NO_SHARES = (0.0,) * len(LABELS)


@dataclass(slots=True)
class Totals:
    """Sums, which can be added to each other, and 8 bytes for each visit, for an exact median."""

    visits: int = 0
    held_back: int = 0
    voices_only: int = 0
    rebuilt: int = 0
    """Visits that an older log did not have as such."""
    lost_events: int = 0
    up_seconds: float = 0.0
    paused_seconds: float = 0.0
    blind_seconds: float = 0.0
    aggregated: bool = False
    judged: int = 0
    """The visits of which it is known whether they left happier."""
    happier: float = 0.0
    label_sums: Sequence[float] = NO_SHARES
    stays: "array[float]" = field(default_factory=lambda: array("d"))
    group_stays: list[tuple[float, int]] = field(default_factory=list)
    """The median stay and the size of each group of whom no more is known."""

    def add(self, visits: int, seconds: float | None, shares: Sequence[float] | None, happier: float | None) -> None:
        """Take one visit, or an aggregate of several with their median stay and the share who left happier."""
        self.visits += visits
        if seconds is not None and visits == 1:
            self.stays.append(seconds)
        elif seconds is not None:
            self.group_stays.append((seconds, visits))
        if shares:
            weighted = shares if visits == 1 else [visits * share for share in shares]
            self.label_sums = list(map(add, self.label_sums, weighted))
        if happier is not None:
            self.happier += visits * happier
            self.judged += visits

    def merge(self, other: "Totals") -> None:
        self.visits += other.visits
        self.held_back += other.held_back
        self.voices_only += other.voices_only
        self.rebuilt += other.rebuilt
        self.lost_events += other.lost_events
        self.up_seconds += other.up_seconds
        self.paused_seconds += other.paused_seconds
        self.blind_seconds += other.blind_seconds
        self.aggregated |= other.aggregated
        if other.visits:  # Most hours of the night have none.
            self.judged += other.judged
            self.happier += other.happier
            self.label_sums = list(map(add, self.label_sums, other.label_sums))
            self.stays += other.stays
            self.group_stays += other.group_stays

    @staticmethod
    def sum(parts: Iterable["Totals"]) -> "Totals":
        whole = Totals()
        for part in parts:
            whole.merge(part)
        return whole

    def anonymous(self, min_visitors: int) -> "Totals":
        """A copy with nothing of one person. Each figure but the counts is kept only if it rests on enough people."""
        timed = len(self.stays) + sum(visits for _, visits in self.group_stays)
        median = self._median_stay() if timed >= min_visitors else None
        enough_judged = self.judged >= min_visitors
        return replace(
            self,
            judged=self.judged if enough_judged else 0,
            happier=self.happier if enough_judged else 0.0,
            label_sums=self.label_sums if round(sum(self.label_sums)) >= min_visitors else NO_SHARES,
            stays=array("d"),
            group_stays=[] if median is None else [(float(round(median)), timed)],
        )

    def as_aggregate(self, min_visitors: int) -> "Totals":
        """A copy with no more than privacy mode `aggregate` tells: too few visitors are not even counted."""
        shown = replace(self.anonymous(min_visitors), voices_only=0, aggregated=True)
        if self.visits >= min_visitors:
            return shown
        # An empty hour looks the same, or it would tell that someone came.
        is_held_back = self.visits > 0 or not self.aggregated
        return replace(shown, visits=0, rebuilt=0, held_back=self.held_back + is_held_back)

    def period(self, start: str) -> Period:
        labelled = sum(self.label_sums)
        shares = None
        if labelled:
            shares = {label: round(part / labelled, 3) for label, part in zip(LABELS, self.label_sums, strict=True)}
        return Period(
            start=start,
            visits=self.visits,
            median_seconds=self._median_stay(),
            happier_share=round(self.happier / self.judged, 3) if self.judged else None,
            shares=shares,
            up_seconds=round(self.up_seconds, 1),
            paused_seconds=round(self.paused_seconds, 1),
            blind_seconds=round(self.blind_seconds, 1),
            held_back=self.held_back,
            aggregated=self.aggregated,
        )

    def _median_stay(self) -> float | None:
        """Each visitor of a group is taken to have stayed for that group's median."""
        counts = Counter(self.stays)
        for seconds, visits in self.group_stays:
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
