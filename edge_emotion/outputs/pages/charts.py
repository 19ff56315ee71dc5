"""Lays out charts, which `charts.html` then draws as SVG.

Across, places are in percent of the width, so that text keeps its size on any screen. Down, they are in pixels.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

BARS_HEIGHT = 130
LINES_HEIGHT = 220
ROW_HEIGHT = 36
MAX_TICKS = 6
"""As many names under the bars as fit a phone."""
MAX_STEPS = 4
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10_800, 21_600, 43_200)
"""Steps in seconds that read well on an axis."""
QUARTERS = (0, 0.25, 0.5, 0.75, 1)


class Bar(NamedTuple):
    """`parts` is stacked from the bottom, and gives the value for each CSS class. `tip` shows on hovering."""

    name: str
    parts: dict[str, float]
    tip: str


class Point(NamedTuple):
    x: float
    y: float
    tip: str = ""


class Interval(NamedTuple):
    """A share, and the bounds that it is known within."""

    name: str
    value: float
    low: float
    high: float


class Rectangle(NamedTuple):
    css_class: str
    x: float
    y: float
    width: float
    height: float
    tip: str


class Line(NamedTuple):
    """It runs through its points, and has a dot at each that has a tip."""

    css_class: str
    points: list[Point]


@dataclass(frozen=True)
class Chart:
    """Shapes on two axes. A tick is its place and its text, and a caption stands at its point."""

    title: str
    height: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]] = field(default_factory=list)
    rectangles: list[Rectangle] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    captions: list[Point] = field(default_factory=list)
    legend: Mapping[str, str] = field(default_factory=dict)
    """The words for each CSS class."""


def bar_chart(
    title: str,
    bars: Sequence[Bar],
    unit: Callable[[float], str],
    seconds: bool = False,
    smallest_step: float = 1.0,
    legend: Mapping[str, str] | None = None,
) -> Chart:
    """`unit` words a value for the axis, and `seconds` says that the values are lengths of time."""
    highest = max(sum(bar.parts.values()) for bar in bars)
    step = _axis_step(max(highest / MAX_STEPS, smallest_step), seconds)
    steps = max(math.ceil(highest / step - 0.01), 1)
    width = 100 / len(bars)
    gap = 0.12 * width if width > 1 else 0.0  # Gaps between very thin bars would shimmer.
    rectangles = []
    for index, bar in enumerate(bars):
        y = float(BARS_HEIGHT)
        for css_class, value in bar.parts.items():
            if value > 0:
                height = BARS_HEIGHT * value / (steps * step)
                y -= height
                rectangles.append(Rectangle(css_class, index * width + gap, y, width - 2 * gap, height, bar.tip))
    named = range(0, len(bars), math.ceil(len(bars) / MAX_TICKS))
    return Chart(
        title,
        BARS_HEIGHT,
        x_ticks=[((index + 0.5) * width, bars[index].name) for index in named],
        y_ticks=[(BARS_HEIGHT * (1 - index / steps), unit(index * step)) for index in range(steps + 1)],
        rectangles=rectangles,
        legend=legend or {},
    )


def _axis_step(least: float, seconds: bool) -> float:
    if seconds and least <= CLOCK_STEPS[-1]:
        return next(step for step in CLOCK_STEPS if step >= least)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def line_chart(title: str, series: Mapping[str, Sequence[Point]], diagonal: bool = False) -> Chart:
    """One share against another. The name of each series is also its CSS class."""
    drawn = {"ideal": [Point(0, 0), Point(1, 1)], **series} if diagonal else series
    return Chart(
        title,
        LINES_HEIGHT,
        x_ticks=_share_ticks(),
        y_ticks=[(LINES_HEIGHT * (1 - share), f"{share:.0%}") for share in QUARTERS],
        lines=[
            Line(name, [Point(100 * x, LINES_HEIGHT * (1 - y), tip) for x, y, tip in points])
            for name, points in drawn.items()
        ],
        legend={name: name for name in series},
    )


def interval_chart(title: str, intervals: Sequence[Interval]) -> Chart:
    """A row for each share: its name, and under that a line between its bounds, with a dot at its value."""
    lines = []
    captions = []
    for index, (name, value, low, high) in enumerate(intervals):
        y = ROW_HEIGHT * (index + 0.6)
        dot = Point(100 * value, y, f"{name}: {value:.1%}")
        lines.append(Line("amount", [Point(100 * low, y), dot, Point(100 * high, y)]))
        captions.append(Point(0, y - 10, name))
    return Chart(title, ROW_HEIGHT * len(intervals), _share_ticks(), lines=lines, captions=captions)


def _share_ticks() -> list[tuple[float, str]]:
    return [(100 * share, f"{share:.0%}") for share in QUARTERS]
