"""The report's plots, as inline SVG. Colours come from the page's style sheet."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from edge_emotion.outputs.escaping import printable

LEFT = 52
TOP = 12
WIDTH = 300
HEIGHT = 240
QUARTERS = (0, 0.25, 0.5, 0.75, 1)


def text(value: str) -> str:
    """Text from outside, as text in a page."""
    return escape(printable(value))


def _svg(title: str, width: float, height: float, parts: Sequence[str]) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}"'
    return f'<svg {size} role="img" aria-label="{text(title)}">{"".join(parts)}</svg>'


def _label(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{text(words)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line class="{style}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _dot(x: float, y: float, hint: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5"><title>{text(hint)}</title></circle>'


def curves(across: str, series: Mapping[str, Sequence[tuple[float, float, str]]], diagonal: bool = False) -> str:
    """Accuracy against something, both from 0 to 1. A point is x, y and a hint; a series is named for a channel."""
    bottom = TOP + HEIGHT
    parts = []
    for share in QUARTERS:
        x = LEFT + share * WIDTH
        y = bottom - share * HEIGHT
        parts += [_line(x, TOP, x, bottom, "grid"), _label(x, bottom + 16, f"{share:.0%}")]
        parts += [_line(LEFT, y, LEFT + WIDTH, y, "grid"), _label(LEFT - 6, y + 4, f"{share:.0%}", "end")]
    parts.append(_label(LEFT + WIDTH / 2, bottom + 34, across))
    parts.append(_label(-TOP - HEIGHT / 2, 11, "accuracy", more='transform="rotate(-90)"'))
    if diagonal:
        parts.append(_line(LEFT, bottom, LEFT + WIDTH, TOP, "ideal"))
    for index, (name, points) in enumerate(series.items()):
        placed = [(LEFT + x * WIDTH, bottom - y * HEIGHT, hint) for x, y, hint in points]
        line = f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y, _ in placed)}"/>'
        key = _dot(LEFT + 75 * index, bottom + 52, name) + _label(LEFT + 75 * index + 9, bottom + 56, name, "start")
        parts.append(f'<g class="{name}">{line}{"".join(_dot(*point) for point in placed)}{key}</g>')
    return _svg(f"Accuracy against {across}", LEFT + WIDTH + 22, bottom + 64, parts)


def spans(title: str, groups: Mapping[str, Mapping[str, Any]]) -> str:
    """Each group's mean recall, with its interval."""
    left = 130
    bottom = 22 * len(groups) + 8
    parts = []
    for share in QUARTERS:
        x = left + share * WIDTH
        parts += [_line(x, 0, x, bottom, "grid"), _label(x, bottom + 15, f"{share:.0%}")]
    for index, (name, figures) in enumerate(groups.items()):
        y = 22 * index + 15
        (low, high) = figures["intervals"]["uar"]
        marks = _line(left + low * WIDTH, y, left + high * WIDTH, y, "span")
        marks += _dot(left + figures["uar"] * WIDTH, y, f"{name}: {figures['uar']:.1%}")
        shown = f"{name[:16]}…" if len(name) > 17 else name or "(blank)"
        parts += [_label(left - 8, y + 4, shown, "end"), f'<g class="face">{marks}</g>']
    parts.append(_label(left + WIDTH / 2, bottom + 33, "mean recall, with its 95% interval"))
    return _svg(title, left + WIDTH + 22, bottom + 40, parts)
