"""Fills HTML templates. Every value is escaped, so users' text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from edge_emotion.outputs.escaping import printable

_FOLDER = Path(__file__).parent
STYLE = (_FOLDER / "report.css").read_text("utf-8")
"""The rules for a report's body. The page around it gives the colours, as CSS variables."""


def render(template: Path, **values: Any) -> str:
    """Fill a template. It can use those beside it, and `layout.html`, `parts.html` and `charts.html` from here."""
    return _environment(template.parent).get_template(template.name).render(**values)


@cache
def _environment(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader([folder, _FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable_text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _printable_text(value: object) -> object:
    """A file's name may hold control characters, or bytes that UTF-8 cannot write."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
