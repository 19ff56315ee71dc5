"""Bar charts as SVG. They are laid out in percent of their width, so their text keeps its size on any screen."""

import math
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

TOP = 10
HEIGHT = 130
AXIS = 24
MAX_TICKS = 6
"""As many names under the bars as fit a phone."""
MAX_STEPS = 4
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10_800, 21_600, 43_200)
"""Steps in seconds that read well on an axis."""


class Bar(NamedTuple):
    """`parts` is stacked from the bottom, and gives the value for each CSS class. `tip` shows on hovering."""

    name: str
    parts: dict[str, float]
    tip: str


def bar_chart(
    title: str, bars: Sequence[Bar], unit: Callable[[float], str], seconds: bool = False, smallest_step: float = 1.0
) -> str:
    """`unit` words a value for the axis, and `seconds` says that the values are lengths of time."""
    highest = max(sum(bar.parts.values()) for bar in bars)
    step = _axis_step(max(highest / MAX_STEPS, smallest_step), seconds)
    steps = max(math.ceil(highest / step - 0.01), 1)
    top = steps * step
    shapes = []
    for index in range(steps + 1):
        y = TOP + HEIGHT * (1 - index / steps)
        shapes.append(f'<line class="grid" x1="0" x2="100%" y1="{y:.1f}" y2="{y:.1f}"/>')
        shapes.append(f'<text x="-8" y="{y + 4:.1f}" text-anchor="end">{escape(unit(index * step))}</text>')
    width = 100 / len(bars)
    every = math.ceil(len(bars) / MAX_TICKS)
    for index, bar in enumerate(bars):
        shapes.append(_stack(bar, index * width, width, top))
        if index % every == 0:
            place = f'x="{(index + 0.5) * width:.2f}%" y="{TOP + HEIGHT + 17}"'
            shapes.append(f'<text {place} text-anchor="middle">{escape(bar.name)}</text>')
    size = f'width="100%" height="{TOP + HEIGHT + AXIS}"'
    return f'<div class="chart"><svg role="img" aria-label="{escape(title)}" {size}>{"".join(shapes)}</svg></div>'


def _axis_step(least: float, seconds: bool) -> float:
    if seconds and least <= CLOCK_STEPS[-1]:
        return next(step for step in CLOCK_STEPS if step >= least)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _stack(bar: Bar, left: float, width: float, top: float) -> str:
    gap = 0.12 * width if width > 1 else 0.0  # Gaps between very thin bars would shimmer.
    place = f'x="{left + gap:.2f}%" width="{width - 2 * gap:.2f}%"'
    shapes = [f"<title>{escape(bar.tip)}</title>"]
    y = float(TOP + HEIGHT)
    for name, value in bar.parts.items():
        if value > 0:
            height = HEIGHT * value / top
            y -= height
            shapes.append(f'<rect class="{name}" {place} y="{y:.1f}" height="{height:.1f}"/>')
    return f"<g>{''.join(shapes)}</g>"


def share_bar(label: str, share: float) -> str:
    """One bar that lies on its side, in the colour of a label."""
    bar = f'<rect class="{label}" width="{share:.1%}" height="14"/>'
    return f'<svg aria-hidden="true" width="100%" height="14">{bar}</svg>'


def legend(names: dict[str, str]) -> str:
    """The words for each CSS class."""
    swatch = '<svg aria-hidden="true" width="12" height="12"><rect class="{}" width="12" height="12"/></svg>'
    return (
        f'<p class="legend">{"".join(f"<span>{swatch.format(name)}{text}</span>" for name, text in names.items())}</p>'
    )
