"""Text that came from outside, made safe to show."""


def printable(text: str) -> str:
    """Escape what a terminal would obey or choke on: control characters, and bytes of a name that are not UTF-8."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def spreadsheet_text(text: str) -> str:
    """For a cell of a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = text.replace("\0", "").encode(errors="backslashreplace").decode()
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
