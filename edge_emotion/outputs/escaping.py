"""Text that came from outside, made safe to show."""


def printable(text: str) -> str:
    """Escape what a terminal would obey or choke on: control characters, and bytes of a name that are not UTF-8."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
