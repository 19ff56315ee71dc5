"""The operator's own notice for the kiosk view: checks its text, and turns it into HTML."""

import html
import re

from edge_emotion.errors import SettingsError

MAX_CHARACTERS = 2000
MAX_LINES = 60
"""With both limits, a notice can still be read on a screen of 800 by 480 pixels."""


def notice_html(text: str) -> str:
    """The first line is the heading, an empty line ends a paragraph, and other line breaks are kept.

    The Markdown of the notice in docs/privacy.md may be left in.
    """
    text = re.sub(r"(?m)^> ?", "", "\n".join(text.splitlines())).strip()
    _check(text)
    heading, _, body = text.partition("\n")
    parts = [f'<h1 dir="auto">{html.escape(heading.strip("#* "))}</h1>']
    for paragraph in re.split(r"\n\s*\n", body):
        lines = [html.escape(" ".join(line.split())) for line in paragraph.strip().splitlines()]
        if lines:
            parts.append(f'<p dir="auto">{"<br>".join(lines)}</p>')
    return "".join(parts)


def _check(text: str) -> None:
    if kind := _document_kind(text):
        raise SettingsError(
            f"The notice is {kind}, and visitors would see its markup. Save it as plain text."
            " In TextEdit, choose Format, then Make Plain Text."
        )
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise SettingsError(
            f"The notice has {len(text):,} characters. Give it from 1 to {MAX_CHARACTERS:,}, to fit a screen."
        )
    lines = sum(bool(line.strip()) for line in text.splitlines())
    if lines > MAX_LINES:
        raise SettingsError(f"The notice has {lines} lines. Join some, as at most {MAX_LINES} fit a screen.")
    if blank := re.search(r"\[[^]]*\]", text):
        raise SettingsError(f"The notice still says {blank[0]}. Fill in or strike each part in square brackets.")


def _document_kind(text: str) -> str | None:
    """Names the formats that word processors save, and that a reader of text files takes for text."""
    for start, kind in (
        ("{\\rtf", "an RTF file"),
        ("%pdf-", "a PDF file"),
        ("<!doctype html", "an HTML file"),
        ("<html", "an HTML file"),
        ("<?xml", "an XML file"),
    ):
        if text.lower().startswith(start):
            return kind
    return None
