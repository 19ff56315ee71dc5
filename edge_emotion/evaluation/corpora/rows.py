"""One labelled example, whatever the format of its corpus, and where its files are."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Row:
    name: str
    """What to call it: its path as written, or its place in the manifest."""
    label: str
    """As written."""
    path: str | None = None
    audio: str | None = None
    """A separate sound, which replaces any that `path` has."""
    text: str | None = None
    context: tuple[str, ...] = ()
    """The turns before the text, oldest first."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """`speaker`, `split` and any groups, by their plain names."""
    choices: tuple[str, ...] = ()
    """A question's own label set, as written. Empty for our seven labels."""
    joiner: str = ""
    """What stands between labels, where a row may have several."""
    missing: str | None = None
    """Why there is nothing to read."""
    truth: tuple[str, ...] = ()
    """What `label` means; `read_corpus` fills it in."""

    @property
    def speaker(self) -> str:
        return self.columns.get("speaker", "").casefold()


def locate(written: str, root: Path) -> str | None:
    """The file that a manifest means, also if it was written on Windows or macOS."""
    slashed = written.replace("\\", "/")
    forms = [written, slashed, os.path.expanduser(slashed)]
    forms += [unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")]  # type: ignore[arg-type]
    if re.match(r"[A-Za-z]:/|//", slashed):  # That drive is not here, but its last folders may be.
        parts = slashed.split("/")
        forms += ["/".join(parts[start:]) for start in range(2 if slashed[0] == "/" else 1, len(parts))]
    return next((path for form in forms if os.path.exists(path := os.path.join(root, form))), None)


def not_found(written: str, root: Path) -> str:
    return "There is no such file." if os.path.isabs(written) else f"There is no such file in {os.path.abspath(root)}."
