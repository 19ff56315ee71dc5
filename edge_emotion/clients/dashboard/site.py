"""The files that are served, read once. No request ever names a path on disk."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from edge_emotion.clients.dashboard.notice import notice_html
from edge_emotion.outputs.pages.rendering import STYLE

PAGES = {"/": "dashboard.html", "/kiosk": "kiosk.html", "/history": "history.html", "/sign-in": "sign-in.html"}
_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class File(NamedTuple):
    content: bytes
    type: str = "text/plain"

    def filled(self, marker: str, text: str) -> "File":
        """A copy with `text` in place of all between the two `<!-- marker -->` comments."""
        before, _, after = self.content.split(f"<!-- {marker} -->".encode())
        return File(before + text.encode(errors="replace") + after, self.type)


class Site:
    """The pages, scripts and style sheets, by the path of their URL."""

    def __init__(self, notice: str | None = None) -> None:
        """`notice` takes the place of the kiosk's own."""
        paths = {name: path for path, name in PAGES.items()}
        self.files = {
            paths.get(file.name, f"/{file.name}"): File(file.read_bytes(), _TYPES[file.suffix])
            for file in sorted(_STATIC.iterdir())
            if file.suffix in _TYPES
        }
        self.fleet_page = self.files.pop("/fleet.html")
        self.files["/report.css"] = File(STYLE.encode(), "text/css")
        if notice is not None:
            self.files["/kiosk"] = self.files["/kiosk"].filled("notice", notice_html(notice))
        self.version = hashlib.sha256(b"".join(file.content for file in self.files.values())).hexdigest()[:16]
        """A page that was loaded from another version, as with another notice, loads itself again."""
        for path in PAGES:
            page = self.files[path]
            stamped = page.content.replace(b"<html ", f'<html data-version="{self.version}" '.encode(), 1)
            self.files[path] = File(stamped, page.type)
