"""A report's figures in everyday words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from edge_emotion.reports.result import DeviceReport, Figures, Period, Report
from edge_emotion.reports.totals import Totals

Counted = Period | Report | Figures

NOTHING = "-"
MAX_DAYS = 400
"""A chart has no more days than this, and a longer gap gets no row for each of its days."""
NAMED_GAPS = 5
"""A note names this many, the longest. The list of all stands apart."""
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


def visit_count(period: Counted) -> int | None:
    """None where 0 would be no finding: nothing was logged, or no aggregate came out."""
    return period.visits if period.visits or (period.up_seconds and not period.aggregated) else None


def visits(period: Counted) -> str:
    """A plus says that some visitors may have been held back."""
    if visit_count(period) is not None:
        return f"{period.visits:,}+" if period.held_back else f"{period.visits:,}"
    if period.held_back:
        return "too few"
    return "no total" if period.aggregated else "no data"


def working_seconds(period: Counted) -> float:
    return max(period.up_seconds - period.paused_seconds - period.blind_seconds, 0.0)


def label_shares(period: Counted, most: int) -> str:
    """The commonest labels, each with its share."""
    shares = period.shares or {}
    commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:most]
    parts = [f"{LABEL_WORDS[label]} {shares[label]:.0%}" for label in commonest if shares[label] >= 0.005]
    return ", ".join(parts) or NOTHING


def figures(period: Counted) -> list[str]:
    """The cells under `COLUMNS`."""
    return [
        visits(period),
        duration(period.median_seconds),
        percent(period.happier_share),
        label_shares(period, 2),
        duration(working_seconds(period) if period.up_seconds else None),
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


def stretch(start: str, end: str) -> str:
    """Two local times in words. Whole days are named as days, and any other stretch with its times."""
    first = datetime.fromisoformat(start)
    last = datetime.fromisoformat(end)
    first_day = day_name(start[:10], year=True)
    clock = "%H:%M:%S" if last - first < timedelta(minutes=2) else "%H:%M"
    if last.time() == time() and first < last:  # Midnight is the end of the day before.
        last_day = day_name(str(last.date() - timedelta(days=1)), year=True)
        if first.time() == time():
            return first_day if first_day == last_day else f"{first_day} to {last_day}"
        last_clock = "24:00"
    else:
        last_day = day_name(end[:10], year=True)
        last_clock = f"{last:{clock}}"
    until = last_clock if first_day == last_day else f"{last_day}, {last_clock}"
    return f"{first_day}, {first:{clock}} to {until}"


def span(report: Report) -> str:
    """The time that the report covers, and its time zone."""
    if not (report.start and report.end):
        return report.timezone
    return f"{stretch(report.start, report.end)}{', so far' if report.ongoing else ''} ({report.timezone})"


def clock_hours(report: Report) -> range:
    """The hours on the clock that a report on one day spans."""
    if not (report.start and report.end):
        return range(24)
    last = datetime.fromisoformat(report.end) - timedelta(seconds=1)
    return range(datetime.fromisoformat(report.start).hour, last.hour + 1)


def all_days(report: Report | DeviceReport) -> list[Period]:
    """Each day that has data or is in a gap, so that days off show as such, at the ends of the range too."""
    days = {date.fromisoformat(day.start): day for day in report.days}
    devices = report.devices if isinstance(report, Report) else [report]
    for gap in (gap for device in devices for gap in device.gaps):
        first = date.fromisoformat(gap.start[:10])
        last = (datetime.fromisoformat(gap.end) - timedelta(seconds=1)).date()
        if (last - first).days < MAX_DAYS:
            for day in (first + timedelta(days=count) for count in range((last - first).days + 1)):
                if day not in days:
                    days[day] = Totals().period(str(day))
    return [days[day] for day in sorted(days)]


def named_periods(report: Report) -> tuple[str, list[tuple[str, Period]]]:
    """The heading and the rows of the main table: the hours of a single day, or else the days."""
    days = all_days(report)
    if len(days) == 1 and report.hours:
        return "Hour", list(zip(hour_names(report.hours), report.hours, strict=True))
    several_years = days[0].start[:4] != days[-1].start[:4]
    return "Day", [(day_name(day.start, several_years), day) for day in days]
