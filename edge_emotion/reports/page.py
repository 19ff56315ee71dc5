"""A report as a web page for whoever runs the place. This chooses what it shows, and `body.html` arranges it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from edge_emotion.outputs.pages.charts import Bar, Chart, bar_chart
from edge_emotion.outputs.pages.rendering import render
from edge_emotion.reports import wording
from edge_emotion.reports.fleet_tables import overview_tables, troubles
from edge_emotion.reports.result import Period, Report
from edge_emotion.reports.totals import Totals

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
    return render(Path(__file__).with_name("page.html"), **_content(report))


def report_body(report: Report) -> str:
    """The figures, charts, table and notes, for a page that has the reports' style."""
    return render(Path(__file__).with_name("body.html"), **_content(report))


def _content(report: Report) -> dict[str, Any]:
    if not report.days:
        return {"report": report, "empty": wording.EMPTY}
    heading, periods = wording.named_periods(report)
    each = heading.lower()
    columns = _hour_columns(report) if each == "hour" else _day_columns(report)
    shares = sorted((report.shares or {}).items(), key=lambda pair: -pair[1])
    return {
        "report": report,
        "span": wording.span(report),
        "headlines": _headlines(report),
        "troubles": troubles(report),
        "overview": overview_tables(report),
        "charts": list(_charts(report, columns, each)),
        "shares": [(label, wording.LABEL_WORDS[label].capitalize(), share) for label, share in shares],
        "uptime": _uptime(columns, each),
        "gaps": [wording.stretch(gap.start, gap.end) for gap in report.gaps],
        "caution": CAUTION,
        "header": (heading, *wording.COLUMNS),
        "rows": [(name, *wording.figures(period)) for name, period in periods],
    }


def _hour_columns(report: Report) -> list[_Column]:
    """Every hour of the one day's range, with those in which nothing was logged left empty."""
    names = wording.hour_names(report.hours)
    logged = [_Column(name[:5], name, hour) for name, hour in zip(names, report.hours, strict=True)]
    return _with_empty_hours(logged, wording.clock_hours(report))


def _clock_columns(report: Report) -> list[_Column]:
    return _with_empty_hours([_Column(hour.start, hour.start, hour) for hour in report.hours_of_day], range(24))


def _with_empty_hours(columns: list[_Column], hours: range) -> list[_Column]:
    absent = {f"{hour:02}:00" for hour in hours} - {column.short_name for column in columns}
    empty = [_Column(clock, clock, Totals().period(clock)) for clock in absent]
    return sorted(columns + empty, key=lambda column: column.short_name)


def _day_columns(report: Report) -> list[_Column]:
    days = [(date.fromisoformat(period.start), period) for period in wording.all_days(report)[-wording.MAX_DAYS :]]
    return [_Column(f"{day.day} {day:%b}", wording.day_name(period.start), period) for day, period in days]


def _headlines(report: Report) -> list[tuple[str, str, str]]:
    """Each main figure's name, its value and a remark."""
    losses = {
        "paused": report.paused_seconds,
        "no camera": report.blind_seconds,
        "no data": sum(device.silent_seconds for device in report.devices),
    }
    lost = [f"{what} for {wording.duration(seconds)}" for what, seconds in losses.items() if seconds]
    if report.held_back:
        about_visits = "quiet times are left out"
    elif report.aggregated and not report.visits:
        about_visits = "visitors are counted only once a stretch of time has ended"
    else:
        about_visits = "times that someone stopped by"
    unknown = "not known from this log" if report.visits else "no visits to go by"
    return [
        ("Visits", wording.visits(report), about_visits),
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
            "Devices working" if len(report.devices) > 1 else "Device working",
            wording.duration(wording.working_seconds(report)),
            ", ".join(lost) or "the whole time",
        ),
    ]


def _charts(report: Report, columns: Sequence[_Column], each: str) -> Iterator[tuple[str, Chart]]:
    """The charts about visitors, each with the question that it answers."""
    yield "How many came?", _visits(f"Visits each {each}.", columns)
    if each == "day":
        yield "At what time of day?", _visits("Visits in each hour, all days together.", _clock_columns(report))
    if report.median_seconds is not None:
        yield "How long did they stay?", _stays(columns)
    if report.happier_share is not None:
        yield "Who left happier?", _happier(columns)


def _bars(
    columns: Sequence[_Column], parts: Callable[[Period], dict[str, float]], tip: Callable[[Period], str]
) -> list[Bar]:
    return [Bar(each.short_name, parts(each.period), f"{each.name}: {tip(each.period)}") for each in columns]


def _visits(text: str, columns: Sequence[_Column]) -> Chart:
    busiest = max(columns, key=lambda column: column.period.visits)
    if busiest.period.visits:
        text += f" The busiest was {busiest.name}, with {wording.visits(busiest.period)}."
    if any(column.period.held_back for column in columns):
        text += " Times with very few visitors are left out, to protect their privacy."
    if any(wording.working_seconds(column.period) < column.period.up_seconds / 2 for column in columns):
        text += " Some bars are low because the device was paused or had no camera: see the last chart."
    bars = _bars(columns, lambda period: {"amount": period.visits}, wording.visits)
    return bar_chart(text, bars, lambda value: f"{value:,.0f}")


def _pale_if_few(css_class: str, period: Period) -> str:
    return f"{css_class} few" if period.visits < FEW_VISITS else css_class


def _pale_note(columns: Sequence[_Column]) -> str:
    any_pale = any(0 < column.period.visits < FEW_VISITS for column in columns)
    return f" A pale bar rests on fewer than {FEW_VISITS} visits." if any_pale else ""


def _stays(columns: Sequence[_Column]) -> Chart:
    text = "The typical stay: half of the visits were longer, half shorter."
    bars = _bars(
        columns,
        lambda period: {_pale_if_few("amount", period): period.median_seconds or 0.0},
        lambda period: wording.duration(period.median_seconds),
    )
    return bar_chart(text + _pale_note(columns), bars, _axis_duration, seconds=True)


def _happier(columns: Sequence[_Column]) -> Chart:
    text = "The share who looked happier on leaving than on arriving. The rest looked the same, or less happy."
    bars = _bars(
        columns,
        lambda period: {_pale_if_few("happy", period): period.happier_share or 0.0},
        lambda period: f"{wording.percent(period.happier_share)} of {period.visits:,}",
    )
    return bar_chart(text + _pale_note(columns), bars, wording.percent, smallest_step=0.05)


def _uptime(columns: Sequence[_Column], each: str) -> Chart:
    text = f"Time in each {each}. Where a bar is short or missing, the device was off or nothing was logged."
    bars = _bars(
        columns,
        lambda period: {
            "working": wording.working_seconds(period),
            "paused": period.paused_seconds,
            "blind": period.blind_seconds,
        },
        lambda period: f"working for {wording.duration(wording.working_seconds(period))}",
    )
    legend = {"working": "Working", "paused": "Paused", "blind": "Camera not working"}
    return bar_chart(text, bars, _axis_duration, seconds=True, legend=legend)


def _axis_duration(seconds: float) -> str:
    """In one unit, so that it fits the margin."""
    for length, unit in ((3600, "h"), (60, "min")):
        if seconds >= length and seconds % (length / 2) == 0:
            return f"{seconds / length:g} {unit}"
    return f"{seconds / 60:.0f} min" if seconds >= 600 else f"{seconds:g} s" if seconds else "0"
