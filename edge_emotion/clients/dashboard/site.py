"""The files that are served, read once. No request ever names a path on disk."""

import html
import re
from pathlib import Path
from typing import NamedTuple

from edge_emotion.errors import SettingsError

MAX_NOTICE_CHARACTERS = 2000
PAGES = {"/": "dashboard.html", "/kiosk": "kiosk.html", "/sign-in": "sign-in.html"}
_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class File(NamedTuple):
    content: bytes
    type: str = "text/plain"


def load_site(notice: str | None = None) -> dict[str, File]:
    """By the path of its URL. `notice` takes the place of the kiosk's own."""
    paths = {name: path for path, name in PAGES.items()}
    site = {
        paths.get(file.name, f"/{file.name}"): File(file.read_bytes(), _TYPES[file.suffix])
        for file in _STATIC.iterdir()
        if file.suffix in _TYPES
    }
    if notice is not None:
        before, _, after = site["/kiosk"].content.split(b"<!-- notice -->")
        site["/kiosk"] = File(before + notice_html(notice).encode() + after, "text/html")
    return site


def notice_html(text: str) -> str:
    """The first line is the heading. The Markdown of the notice in docs/privacy.md may be left in."""
    text = re.sub(r"(?m)^> ?", "", "\n".join(text.splitlines())).strip()
    if not 0 < len(text) <= MAX_NOTICE_CHARACTERS:
        raise SettingsError(
            f"The notice has {len(text):,} characters. Give it from 1 to {MAX_NOTICE_CHARACTERS:,}, to fit a screen."
        )
    if blank := re.search(r"\[[^]]*\]", text):
        raise SettingsError(f"The notice still says {blank[0]}. Fill in or strike each part in square brackets.")
    heading, _, rest = text.partition("\n")
    paragraphs = [" ".join(each.split()) for each in re.split(r"\n\s*\n", rest) if each.strip()]
    return f'<h1 dir="auto">{html.escape(heading.strip("#* "))}</h1>' + "".join(
        f'<p dir="auto">{html.escape(each)}</p>' for each in paragraphs
    )
