"""A report as a web page for whoever runs the place. It has no script, and loads nothing."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from html import escape
from pathlib import Path
from typing import NamedTuple

from edge_emotion.reports import wording
from edge_emotion.reports.charts import Bar, bar_chart, legend, share_bar
from edge_emotion.reports.result import Period, Report
from edge_emotion.reports.totals import Totals

STYLE = Path(__file__).with_name("report.css").read_text("utf-8")
"""The rules for `report_body`. The page around it gives the colours, as CSS variables."""
MAX_CHART_DAYS = 400
FEW_VISITS = 10
"""A median or a share of fewer visits than this is drawn pale."""
CAUTION = (
    "A visit is one person's stay in front of the device. Nobody is recognized, so someone who comes back counts again."
    " The device reads the expressions that people show, which need not be what they feel, and it is often wrong about"
    " one person. Compare days and hours with each other, and do not trust a share that rests on a few visits."
)


class _Column(NamedTuple):
    """One place along a chart, with its name on the axis and its full name."""

    short_name: str
    name: str
    period: Period


def report_page(report: Report) -> str:
    """The whole page, as one file."""
    colours = Path(__file__).with_name("page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Visitor report</title><style>{colours}{STYLE}</style></head>"
        f"<body><main><h1>Visitor report</h1>{report_body(report)}</main></body></html>\n"
    )


def report_body(report: Report) -> str:
    """The figures, charts, table and notes, for a page that has `STYLE`."""
    notes = "".join(f"<li>{escape(note)}</li>" for note in report.notes)
    if not report.days:
        return f'<div class="report"><p>{wording.EMPTY}</p><ul class="notes">{notes}</ul></div>'
    one_day = len(report.days) == 1
    columns = _hour_columns(report) if one_day else _day_columns(report)
    each = "hour" if one_day else "day"
    sections = [
        _visits("How many came?", f"Visits each {each}.", columns),
        "" if one_day else _visits("At what time of day?", "Visits in each hour, all days together.", _clock(report)),
        _stays(columns) if report.median_seconds is not None else "",
        _happier(columns) if report.happier_share is not None else "",
        _labels(report.shares) if report.shares else "",
        _uptime(columns, each),
    ]
    return (
        f'<div class="report"><p class="span">{escape(wording.span(report))}</p>{_headlines(report)}'
        f'<div class="sections">{"".join(sections)}</div>'
        f'<section><h2>How to read this</h2><ul class="notes">{notes}<li>{CAUTION}</li></ul></section>'
        f"{_table(report)}</div>"
    )


def _hour_columns(report: Report) -> list[_Column]:
    """Every hour of the one day, with those in which nothing was logged left empty."""
    names = wording.hour_names(report.hours)
    logged = [_Column(name[:5], name, hour) for name, hour in zip(names, report.hours, strict=True)]
    return _whole_clock(logged)


def _clock(report: Report) -> list[_Column]:
    return _whole_clock([_Column(hour.start, hour.start, hour) for hour in report.hours_of_day])


def _whole_clock(columns: list[_Column]) -> list[_Column]:
    absent = {f"{hour:02}:00" for hour in range(24)} - {column.short_name for column in columns}
    empty = [_Column(clock, clock, Totals().period(clock)) for clock in absent]
    return sorted(columns + empty, key=lambda column: column.short_name)


def _day_columns(report: Report) -> list[_Column]:
    """Every day up to the last, so that one on which the device was off shows as a gap."""
    logged = {date.fromisoformat(day.start): day for day in report.days}
    last = max(logged)
    first = min(day for day in logged if (last - day).days < MAX_CHART_DAYS)
    days = [first + timedelta(days=count) for count in range((last - first).days + 1)]
    return [
        _Column(f"{day.day} {day:%b}", wording.day_name(str(day)), logged.get(day) or Totals().period(str(day)))
        for day in days
    ]


def _headlines(report: Report) -> str:
    lost = [
        f"{what} for {wording.duration(seconds)}"
        for what, seconds in (("paused", report.paused_seconds), ("no camera", report.blind_seconds))
        if seconds
    ]
    unknown = "not known from this log" if report.visits else "no visits to go by"
    tiles = [
        (
            "Visits",
            wording.visits(report),
            "quiet times are left out" if report.held_back else "times that someone stopped by",
        ),
        (
            "Typical stay",
            wording.duration(report.median_seconds),
            unknown if report.median_seconds is None else "half of the visits were longer, half shorter",
        ),
        (
            "Left happier",
            wording.percent(report.happier_share),
            unknown if report.happier_share is None else "looked happier on leaving than on arriving",
        ),
        (
            "Device working",
            wording.duration(wording.working_seconds(report)),
            ", ".join(lost) or "never paused or without a camera",
        ),
    ]
    entries = (
        f'<div><dt>{name}</dt><dd class="figure">{value}</dd><dd>{text}</dd></div>' for name, value, text in tiles
    )
    return f'<dl class="headlines">{"".join(entries)}</dl>'


def _section(title: str, text: str, content: str) -> str:
    return f'<section><h2>{title}</h2><p class="about">{escape(text)}</p>{content}</section>'


def _bars(
    columns: Sequence[_Column], parts: Callable[[Period], dict[str, float]], tip: Callable[[Period], str]
) -> list[Bar]:
    return [Bar(each.short_name, parts(each.period), f"{each.name}: {tip(each.period)}") for each in columns]


def _visits(title: str, text: str, columns: Sequence[_Column]) -> str:
    busiest = max(columns, key=lambda column: column.period.visits)
    if busiest.period.visits:
        text += f" The busiest was {busiest.name}, with {wording.visits(busiest.period)}."
    if any(column.period.held_back for column in columns):
        text += " Times with very few visitors are left out, to protect their privacy."
    if any(wording.working_seconds(column.period) < column.period.up_seconds / 2 for column in columns):
        text += " Some bars are low because the device was paused or had no camera: see the last chart."
    bars = _bars(columns, lambda period: {"amount": period.visits}, wording.visits)
    return _section(title, text, bar_chart(text, bars, lambda value: f"{value:,.0f}"))


def _pale_if_few(css_class: str, period: Period) -> str:
    return f"{css_class} few" if period.visits < FEW_VISITS else css_class


def _pale_note(columns: Sequence[_Column]) -> str:
    any_pale = any(0 < column.period.visits < FEW_VISITS for column in columns)
    return f" A pale bar rests on fewer than {FEW_VISITS} visits." if any_pale else ""


def _stays(columns: Sequence[_Column]) -> str:
    text = "The typical stay: half of the visits were longer, half shorter."
    bars = _bars(
        columns,
        lambda period: {_pale_if_few("amount", period): period.median_seconds or 0.0},
        lambda period: wording.duration(period.median_seconds),
    )
    return _section(
        "How long did they stay?", text + _pale_note(columns), bar_chart(text, bars, _axis_duration, seconds=True)
    )


def _happier(columns: Sequence[_Column]) -> str:
    text = "The share who looked happier on leaving than on arriving. The rest looked the same, or less happy."
    bars = _bars(
        columns,
        lambda period: {_pale_if_few("happy", period): period.happier_share or 0.0},
        lambda period: f"{wording.percent(period.happier_share)} of {period.visits:,}",
    )
    return _section(
        "Who left happier?", text + _pale_note(columns), bar_chart(text, bars, wording.percent, smallest_step=0.05)
    )


def _labels(shares: dict[str, float]) -> str:
    rows = (
        f"<dt>{wording.LABEL_WORDS[label].capitalize()}</dt><dd>{share_bar(label, share)}</dd><dd>{share:.0%}</dd>"
        for label, share in sorted(shares.items(), key=lambda pair: -pair[1])
    )
    text = "The share of a visit that was spent with each expression, on average."
    return _section("How did they look?", text, f'<dl class="shares">{"".join(rows)}</dl>')


def _uptime(columns: Sequence[_Column], each: str) -> str:
    text = f"Time in each {each}. Where a bar is short or missing, the device was off and nobody was counted."
    bars = _bars(
        columns,
        lambda period: {
            "working": wording.working_seconds(period),
            "paused": period.paused_seconds,
            "blind": period.blind_seconds,
        },
        lambda period: f"working for {wording.duration(wording.working_seconds(period))}",
    )
    key = legend({"working": "Working", "paused": "Paused", "blind": "Camera not working"})
    return _section("Was the device working?", text, bar_chart(text, bars, _axis_duration, seconds=True) + key)


def _axis_duration(seconds: float) -> str:
    """In one unit, so that it fits the margin."""
    for length, unit in ((3600, "h"), (60, "min")):
        if seconds >= length and seconds % (length / 2) == 0:
            return f"{seconds / length:g} {unit}"
    return f"{seconds / 60:.0f} min" if seconds >= 600 else f"{seconds:g} s" if seconds else "0"


def _table(report: Report) -> str:
    heading, periods = wording.named_periods(report)
    head = "".join(f'<th scope="col">{name}</th>' for name in (heading, *wording.COLUMNS))
    rows = "".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in wording.figures(period))}</tr>'
        for name, period in periods
    )
    return (
        f"<section><h2>{heading} by {heading.lower()}</h2>"
        '<div class="table" tabindex="0" role="region" aria-label="All figures">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div></section>"
    )
