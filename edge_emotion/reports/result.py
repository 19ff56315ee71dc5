"""What `edge-emotion report` gives."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from edge_emotion.events import Result


@dataclass(frozen=True)
class Period:
    """One hour or one day of a report, in local time."""

    start: str
    """An hour as 2026-10-25T02:00+01:00, a day as 2026-10-25, and an hour of every day as 02:00."""
    visits: int
    median_seconds: float | None
    happier_share: float | None
    shares: dict[str, float] | None
    """Each label's share, with the same weight for every visit that had a label."""
    up_seconds: float
    """How long the daemon ran. It includes the next two."""
    paused_seconds: float
    blind_seconds: float
    """How long the camera did not work, while not paused."""
    held_back: int
    """How many aggregates had too few visitors to tell. Those visitors are missing from `visits`."""
    aggregated: bool = False
    """Whether the daemon ran in privacy mode `aggregate`. Then `visits` of 0 means that no count came out."""


@dataclass(frozen=True)
class Gap:
    """A stretch that a report has no data for, between two local times such as 2026-10-25T02:10:30+01:00."""

    start: str
    end: str
    seconds: int


@dataclass(frozen=True)
class Report(Result):
    """The visits in an event log. The totals mean what they do in a `Period`."""

    type: ClassVar[Literal["report"]] = "report"
    timezone: str
    visits: int
    median_seconds: float | None
    happier_share: float | None
    shares: dict[str, float] | None
    up_seconds: float
    paused_seconds: float
    blind_seconds: float
    held_back: int
    voices_only: int
    """Voices with no face beside a working camera. They are not in `visits`."""
    skipped_lines: int
    """Lines that were torn, or are no events."""
    notes: tuple[str, ...]
    """What limits these figures, in sentences."""
    hours: tuple[Period, ...]
    """Each hour with a visit or with the daemon running. An hour that the clock repeats is there twice."""
    days: tuple[Period, ...]
    hours_of_day: tuple[Period, ...]
    """All days together, by the hour on the clock."""
    aggregated: bool = False
    start: str | None = None
    end: str | None = None
    """The range, written as in a `Gap`: what was asked for, or else what the log holds."""
    ongoing: bool = False
    """Whether the range had not ended when the report was made."""
    gaps: tuple[Gap, ...] = ()
    """Each stretch of the range in which the daemon was off, or of which its log holds nothing."""
