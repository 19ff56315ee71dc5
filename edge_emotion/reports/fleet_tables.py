"""The tables of weeks, sites and devices, in words, for the terminal and the page alike."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from edge_emotion.reports import wording
from edge_emotion.reports.result import DeviceReport, Report, SiteReport, Week

NAMED_RUNS = 3
"""Of a device's runs of silent or blind days, the latest this many are named."""
NO_SITE = "No site"
LIKE_FOR_LIKE = "Like for like compares only the whole days on which a device worked about as long in both weeks."


class TextTable(NamedTuple):
    title: str
    about: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def overview_tables(report: Report) -> list[TextTable]:
    """Those that have something to show."""
    tables = []
    if len(report.weeks) > 1 or any(week.previous_visits is not None for week in report.weeks):
        header = ("Week of", "Visits", "Week before", "Like for like", "Typical stay", "Left happier")
        tables.append(TextTable("Week by week", LIKE_FOR_LIKE, header, list(map(_week_row, report.weeks))))
    if len(report.devices) == 1:
        return tables
    compared = [week.start for week in report.weeks if week.change is not None]
    monday = compared[-1] if compared else None
    about = f"Like for like sets the week of {wording.day_name(monday)} against the one before." if monday else ""
    columns = ("Visits", "Like for like", "Typical stay", "Left happier")
    if report.sites:
        rows = [(site.name or NO_SITE, *_cells(site, monday)) for site in report.sites]
        tables.append(TextTable("Sites", about, ("Site", *columns), rows))
    device_rows = [
        (
            _full_name(device),
            *_cells(device, monday),
            wording.duration(device.silent_seconds or None),
            wording.duration(device.blind_seconds or None),
        )
        for device in report.devices
    ]
    return [*tables, TextTable("Devices", about, ("Device", *columns, "No data", "No camera"), device_rows)]


def troubles(report: Report) -> list[str]:
    """A sentence for each device that was silent or blind. A report on one device has its gaps in place of these."""
    sentences = []
    for device in report.devices if len(report.devices) > 1 else ():
        faults = []
        if not device.days:
            faults.append("silent the whole time")
        elif device.silent_days:
            faults.append(f"silent {_days(device.silent_days)}")
        if device.blind_days:
            faults.append(f"blind for {wording.duration(device.blind_seconds)}, {_days(device.blind_days)}")
        if faults:
            sentences.append(f"{_full_name(device)} was {'; and '.join(faults)}.")
    return sentences


def _full_name(device: DeviceReport) -> str:
    return f"{device.name} at {device.site}" if device.site else device.name


def _days(days: Sequence[str]) -> str:
    """Such as: on 3 days: Mon 2 Mar to Tue 3 Mar, Fri 6 Mar."""
    runs = []
    for _, run in groupby(enumerate(days), lambda pair: date.fromisoformat(pair[1]).toordinal() - pair[0]):
        names = [wording.day_name(day) for _, day in run]
        runs.append(names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}")
    if len(days) == 1:
        return f"on {runs[0]}"
    return f"on {len(days):,} days{', most lately' if len(runs) > NAMED_RUNS else ''}: {', '.join(runs[-NAMED_RUNS:])}"


def _change(week: Week | None) -> str:
    return wording.NOTHING if week is None or week.change is None else f"{round(100 * week.change):+,}%"


def _week_row(week: Week) -> tuple[str, ...]:
    return (
        wording.day_name(week.start, year=True),
        wording.visits(week),
        wording.NOTHING if week.previous_visits is None else f"{week.previous_visits:,}",
        _change(week),
        wording.duration(week.median_seconds),
        wording.percent(week.happier_share),
    )


def _cells(part: SiteReport | DeviceReport, monday: str | None) -> tuple[str, ...]:
    week = next((week for week in part.weeks if week.start == monday), None)
    return (
        wording.visits(part),
        _change(week),
        wording.duration(part.median_seconds),
        wording.percent(part.happier_share),
    )
