"""Lines of text as they arrive, however they were saved."""

import io
from collections.abc import Iterator


def read_lines(source: io.BufferedReader, limit: int) -> Iterator[str]:
    """A line past `limit` comes cut to just over it, so that it is never held whole."""
    utf16 = source.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
    lines = io.TextIOWrapper(source, "utf-16" if utf16 else "utf-8-sig", "replace" if utf16 else "surrogateescape")
    while line := lines.readline(limit + 1):
        yield mended(line.removesuffix("\n"))
        while line and not line.endswith("\n"):
            line = lines.readline(1 << 16)


def mended(text: str) -> str:
    """Bytes that were not UTF-8 are taken for Windows-1252."""
    return "".join(
        bytes([ord(each) & 0xFF]).decode("cp1252", "replace") if "\udc80" <= each <= "\udcff" else each for each in text
    )
