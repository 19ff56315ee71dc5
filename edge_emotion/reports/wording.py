"""A report's figures in everyday words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from edge_emotion.reports.result import Period, Report

NOTHING = "-"
EMPTY = "The log holds nothing for this time."
LABEL_WORDS = {
    "neutral": "neutral",
    "happy": "happy",
    "sad": "sad",
    "angry": "angry",
    "fear": "afraid",
    "disgust": "disgusted",
    "surprise": "surprised",
}
COLUMNS = ("Visits", "Typical stay", "Left happier", "Looked", "Working", "Paused", "No camera")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if round(seconds) < 60:
        return f"{seconds:.0f} s"
    if round(seconds) < 600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes and hours < 100 else f"{seconds / 3600:,.0f} h"


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def visits(period: Period | Report) -> str:
    """A plus says that some visitors were held back."""
    if period.held_back:
        return f"{period.visits:,}+" if period.visits else "too few"
    return f"{period.visits:,}"


def working_seconds(period: Period | Report) -> float:
    return max(period.up_seconds - period.paused_seconds - period.blind_seconds, 0.0)


def label_shares(period: Period | Report, most: int) -> str:
    """The commonest labels, each with its share."""
    shares = period.shares or {}
    commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:most]
    parts = [f"{LABEL_WORDS[label]} {shares[label]:.0%}" for label in commonest if shares[label] >= 0.005]
    return ", ".join(parts) or NOTHING


def figures(period: Period | Report) -> list[str]:
    """The cells under `COLUMNS`."""
    return [
        visits(period),
        duration(period.median_seconds),
        percent(period.happier_share),
        label_shares(period, 2),
        duration(working_seconds(period)),
        duration(period.paused_seconds or None),
        duration(period.blind_seconds or None),
    ]


def day_name(day: str, year: bool = False) -> str:
    moment = date.fromisoformat(day)
    return f"{moment:%a} {moment.day} {moment:%b}" + (f" {moment.year}" if year else "")


def hour_names(hours: Sequence[Period]) -> list[str]:
    """The hours of one day. An hour that the clock repeats has its offset from UTC beside it."""
    clocks = [hour.start[11:16] for hour in hours]
    counts = Counter(clocks)
    return [
        f"{clock} (UTC{hour.start[16:]})" if counts[clock] > 1 else clock
        for clock, hour in zip(clocks, hours, strict=True)
    ]


def span(report: Report) -> str:
    """The days that the report covers, and their time zone."""
    first = day_name(report.days[0].start, year=True)
    last = day_name(report.days[-1].start, year=True)
    return f"{first} ({report.timezone})" if first == last else f"{first} to {last} ({report.timezone})"


def named_periods(report: Report) -> tuple[str, list[tuple[str, Period]]]:
    """The heading and the rows of the main table: the hours of a single day, or else the days."""
    if len(report.days) == 1:
        return "Hour", list(zip(hour_names(report.hours), report.hours, strict=True))
    several_years = report.days[0].start[:4] != report.days[-1].start[:4]
    return "Day", [(day_name(day.start, several_years), day) for day in report.days]
