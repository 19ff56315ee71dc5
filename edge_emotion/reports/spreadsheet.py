"""A report as CSV, with a row for each hour."""

from edge_emotion.events import LABELS
from edge_emotion.outputs.cells import csv_text
from edge_emotion.reports.result import Period, Report
from edge_emotion.reports.wording import visit_count

FIGURES = ("median_seconds", "happier_share", "up_seconds", "paused_seconds", "blind_seconds", "held_back")
COLUMNS = ("start", "day", "hour", "visits", *FIGURES, *LABELS)


def report_csv(report: Report) -> str:
    """`day` and `hour` repeat `start` in the form that a spreadsheet can group by. An unknown figure is empty."""
    return csv_text([COLUMNS, *map(_row, report.hours)])


def _row(hour: Period) -> list[object]:
    day, clock = hour.start.split("T")
    figures = [getattr(hour, name) for name in FIGURES]
    shares = [hour.shares[label] if hour.shares else None for label in LABELS]
    return [hour.start, day, int(clock[:2]), visit_count(hour), *figures, *shares]
