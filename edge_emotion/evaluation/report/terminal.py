"""Tables for a person at a terminal."""

from collections.abc import Iterable, Iterator

from rich import box, get_console
from rich.table import Table
from rich.text import Text

from edge_emotion.evaluation.report import tables
from edge_emotion.outputs.escaping import printable

MOST_LABELS = 8
"""A larger confusion matrix does not fit a terminal."""


def evaluation_sheets(result: tables.Figures) -> Iterator[tables.Sheet]:
    yield tables.overview(result)
    fits = result["confusion"] and len(next(iter(result["confusion"].values()))) <= MOST_LABELS + 1
    yield tables.confusion(result) if fits else tables.by_label(result)
    if result["coverage_curve"]:
        yield tables.coverage(result)
    yield from (tables.groups(column, divided) for column, divided in result["groups"].items())
    yield from tables.comparisons(result)


def show(sheets: Iterable[tables.Sheet]) -> None:
    console = get_console()
    for sheet in sheets:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 0))
        for index, name in enumerate(sheet.header):
            table.add_column(Text(printable(name)), justify="right" if index else "left", overflow="fold")
        for row in sheet.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(Text(printable(sheet.title), "bold"), table, sep="\n")
        console.print(Text(printable(sheet.caption) + "\n", "dim") if sheet.caption else "")
