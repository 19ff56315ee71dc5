"""A report as tables, for a person at a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from edge_emotion.events import LABELS
from edge_emotion.outputs.escaping import printable
from edge_emotion.reports import wording
from edge_emotion.reports.fleet_tables import TextTable, overview_tables, troubles
from edge_emotion.reports.result import Period, Report

NARROW_COLUMNS = 110
"""In a narrower terminal the labels of each row are left out. The line under the tables still gives them."""


def report_tables(report: Report, columns: int) -> RenderableType:
    notes = [Text(printable(note), "dim") for note in report.notes]
    if not report.days:
        return Group(Text(wording.EMPTY), *notes)
    wide = columns >= NARROW_COLUMNS
    parts: list[RenderableType] = [Text(f"Visits, {wording.span(report)}\n", "bold")]
    heading, rows = wording.named_periods(report)
    if faults := troubles(report):
        parts += [Text("Silent or blind", "bold"), *(Text(printable(fault)) for fault in faults), Text()]
    if len(report.devices) > 1:
        rows = []  # The weeks, sites and devices would be lost among the days.
    elif heading == "Day":
        hours = [(hour.start, hour) for hour in report.hours_of_day]
        parts += [_table("Hour, all days", hours, None, wide), Text()]
    parts += [_table(heading if rows else "", rows, report, wide), Text()]
    for table in overview_tables(report):
        parts += [_text_table(table), *([Text(table.about, "dim")] if table.about else []), Text()]
    if len(report.gaps) > wording.NAMED_GAPS:
        parts += [Text("No data", "bold"), *(Text(wording.stretch(gap.start, gap.end)) for gap in report.gaps), Text()]
    if report.shares:
        parts.append(Text(f"Visitors looked {wording.label_shares(report, len(LABELS))}."))
    return Group(*parts, *notes)


def _text_table(content: TextTable) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(content.header[0], overflow="fold")
    for name in content.header[1:]:
        table.add_column("\n".join(name.rsplit(" ", 1)), justify="right", no_wrap=True)
    for row in content.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _table(heading: str, rows: list[tuple[str, Period]], total: Report | None, wide: bool) -> Table:
    shown = [index for index, name in enumerate(wording.COLUMNS) if wide or name != "Looked"]
    table = Table(heading, box=None, pad_edge=False)
    for index in shown:
        name = wording.COLUMNS[index]
        table.add_column(name if wide else name.replace(" ", "\n"), justify="left" if name == "Looked" else "right")
    totalled: list[tuple[str, Period | Report]] = [*rows, ("All", total)] if total else [*rows]
    for name, period in totalled:
        cells = wording.figures(period)
        table.add_row(name, *(cells[index] for index in shown), style="bold" if period is total else None)
    return table
