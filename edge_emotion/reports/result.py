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
class Week(Period):
    """One week of a report, from the Monday in `start`."""

    previous_visits: int | None = None
    change: float | None = None
    """From the week before, as a fraction. It compares only whole days on which a device worked about as long."""


@dataclass(frozen=True)
class Gap:
    """A stretch that a report has no data for, between two local times such as 2026-10-25T02:10:30+01:00."""

    start: str
    end: str
    seconds: int


@dataclass(frozen=True)
class Figures:
    """What a report says of each site and each device. The fields mean what they do in a `Report`."""

    visits: int
    median_seconds: float | None
    happier_share: float | None
    shares: dict[str, float] | None
    up_seconds: float
    paused_seconds: float
    blind_seconds: float
    held_back: int
    aggregated: bool
    days: tuple[Period, ...]
    weeks: tuple[Week, ...]


@dataclass(frozen=True)
class SiteReport(Figures):
    """The devices of one site together. Those that have no site are under the name null."""

    name: str | None


@dataclass(frozen=True)
class DeviceReport(Figures):
    """One log of a report, in its own time zone. One that does not name its device has its folder's name."""

    name: str
    site: str | None
    timezone: str
    release: str | None
    fingerprint: str | None
    start: str | None
    end: str | None
    last_seen: str | None
    gaps: tuple[Gap, ...]
    silent_seconds: int
    """The length of all its gaps."""
    silent_days: tuple[str, ...]
    """The whole days with no data."""
    blind_days: tuple[str, ...]
    """The days on which the camera did not work for an hour, or for half of the time that the daemon ran."""


@dataclass(frozen=True)
class Report(Result):
    """The visits in one or more event logs. The totals mean what they do in a `Period`."""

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
    """Each hour with a visit or with the daemon running. An hour that the clock repeats is there twice.

    A report on several logs has none, and has its `gaps` under `devices`.
    """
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
    weeks: tuple[Week, ...] = ()
    sites: tuple[SiteReport, ...] = ()
    devices: tuple[DeviceReport, ...] = ()
