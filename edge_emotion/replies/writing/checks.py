"""Checks on the names and texts in a phrases file."""

import difflib
import re
from typing import Any

from edge_emotion.errors import SettingsError

SLOT = re.compile(r"\{(event|who|thing)\}")
MAX_CHARACTERS = 500


def check_name(name: str, known: list[str], what: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
        raise SettingsError(f"Unknown {what}. {hint}")


def checked_text(value: Any, where: str, slots: bool = False) -> str:
    """The text on one line. Only with `slots` may it have any."""
    if not (isinstance(value, str) and any(map(str.isalnum, value)) and len(value) <= MAX_CHARACTERS):
        raise SettingsError(f"{where} must be text of 1 to {MAX_CHARACTERS} characters, not {value!r:.80}.")
    if re.search("[{}]", SLOT.sub("", value) if slots else value):
        allowed = "only {event}, {who} and {thing} are filled in" if slots else "nothing is filled in there"
        raise SettingsError(f"{where} has braces in {value!r:.80}, and {allowed}. Take them out.")
    return " ".join(value.split())
