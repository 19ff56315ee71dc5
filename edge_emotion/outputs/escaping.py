"""Text that came from outside, made safe to show."""

import unicodedata


def _is_harmless(character: str) -> bool:
    """Python counts only the plain space as printable, and not the no-break space and its kin."""
    return character.isprintable() or unicodedata.category(character) == "Zs"


def printable(text: str) -> str:
    """Escape what a terminal would obey or choke on: control characters, and bytes of a name that are not UTF-8."""
    return "".join(each if _is_harmless(each) else each.encode("unicode_escape").decode() for each in text)


def spreadsheet_text(text: str) -> str:
    """For a cell of a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = text.replace("\0", "").encode(errors="backslashreplace").decode()
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
