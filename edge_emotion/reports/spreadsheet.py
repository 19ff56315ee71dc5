"""A report as CSV, with a row for each hour of one device, or for each day of each of several."""

from collections.abc import Iterator
from datetime import date

from edge_emotion.events import LABELS
from edge_emotion.outputs.cells import csv_text
from edge_emotion.reports.local_time import monday_of
from edge_emotion.reports.result import DeviceReport, Period, Report
from edge_emotion.reports.wording import all_days, visit_count

FIGURES = ("median_seconds", "happier_share", "up_seconds", "paused_seconds", "blind_seconds", "held_back")
COLUMNS = ("start", "day", "hour", "visits", *FIGURES, *LABELS)
FLEET_COLUMNS = ("site", "device", "timezone", "day", "week", "visits", *FIGURES, *LABELS)


def report_csv(report: Report) -> str:
    """`day` and `hour` repeat `start` in the form that a spreadsheet can group by. An unknown figure is empty."""
    return csv_text([COLUMNS, *map(_row, report.hours)])


def fleet_csv(report: Report) -> str:
    """A day on which a device was silent has a row too."""
    return csv_text([FLEET_COLUMNS, *(row for device in report.devices for row in _day_rows(device))])


def _row(hour: Period) -> list[object]:
    day, clock = hour.start.split("T")
    return [hour.start, day, int(clock[:2]), *_cells(hour)]


def _day_rows(device: DeviceReport) -> Iterator[list[object]]:
    for period in all_days(device):
        day = date.fromisoformat(period.start)
        yield [device.site, device.name, device.timezone, str(day), str(monday_of(day)), *_cells(period)]


def _cells(period: Period) -> list[object]:
    shares = [period.shares[label] if period.shares else None for label in LABELS]
    return [visit_count(period), *(getattr(period, name) for name in FIGURES), *shares]
