"""Markdown from the texts that the code holds."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row(header), "|" + "---|" * len(header)]
    lines += [_row(row) for row in rows]
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def code_list(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def first_paragraph(text: str | None) -> str:
    """On one line."""
    return " ".join((text or "").strip().split("\n\n")[0].split())


def split_default(help_text: str) -> tuple[str, str | None]:
    """Takes a last sentence such as `By default, camera 0.` out of a help text, for a column of its own."""
    match = re.fullmatch(r"(.+) By default, (.+)\.", help_text)
    return (match[1], match[2]) if match else (help_text, None)
