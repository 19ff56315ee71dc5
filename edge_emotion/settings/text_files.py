"""Turns the bytes of text files, standard input and arguments into text. Nothing else decodes what people wrote."""

import codecs
import io
import math
import os
from collections.abc import Iterator

from edge_emotion.errors import EdgeEmotionError, InputError

ENCODINGS = ("utf_16", "utf_8", "cp1252", "latin_1")
"""In order of preference. UTF-16 needs its byte-order mark, and Latin-1 fits any bytes."""
_MAX_BYTES_PER_CHARACTER = 4
_ARCHIVE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def decode_text(data: bytes) -> str:
    """Decode bytes with the first of `ENCODINGS` that fits them.

    The library's own ranking is not used, as a short text misleads it: it takes "£5" in UTF-8 for "Â£5".
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))


def decode_argument(argument: str) -> str:
    """Decode a command-line argument, which a script may have passed in another encoding than the locale's."""
    return decode_text(argument.encode(errors="surrogateescape"))


def read_lines(source: io.BufferedReader, limit: int) -> Iterator[str]:
    """Yield the lines of standard input as they arrive, without their line ends.

    A line of more than `limit` characters is cut to just over the limit, so that it is never held whole.
    """
    # This only finds the line ends, which are two bytes wide in UTF-16. `encode` gives each line's bytes back.
    units = "utf-16" if source.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "latin-1"
    lines = io.TextIOWrapper(source, units, errors="replace")
    while line := lines.readline(_MAX_BYTES_PER_CHARACTER * (limit + 2)):
        yield decode_text(line.removesuffix("\n").encode(units))[: limit + 1]
        while line and not line.endswith("\n"):
            line = lines.readline(io.DEFAULT_BUFFER_SIZE)


def read_text_file(
    path: str | os.PathLike[str], kind: str, limit: int, error: type[EdgeEmotionError] = InputError, hint: str = ""
) -> str:
    """Read a text file. Every line of the result ends in a line feed.

    `kind` names the file in a message, and `limit` is in bytes. `hint` is added if the file is not text.
    """
    content = _read_bytes(path, kind, limit, error)
    if content.startswith(_ARCHIVE_SIGNATURES):
        raise error(f"The {kind} {path} is a workbook, a document or an archive. Save it as CSV or plain text.")
    text = decode_text(content).rstrip("\x1a")  # Old Windows programs end a file with Ctrl-Z.
    if "\0" in text:
        raise error(f"The {kind} {path} is not text. Check that it is the right file, and save it as UTF-8.{hint}")
    return "".join(line.removesuffix("\n") + "\n" for line in io.StringIO(text, newline=None))


def read_secret(path: str | os.PathLike[str], kind: str, limit: int, error: type[EdgeEmotionError] = InputError) -> str:
    """Read a token or a password, without the white space around it. It must be UTF-8: a secret is never guessed."""
    try:
        return _read_bytes(path, kind, limit, error).decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise error(f"The {kind} {path} is not UTF-8 text. Check that it is the right file, and save it so.") from None


def _read_bytes(path: str | os.PathLike[str], kind: str, limit: int, error: type[EdgeEmotionError]) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as cause:
        raise error(f"The {kind} {path} cannot be read: {cause.strerror}. Check its path and owner.") from None
    if len(content) > limit:
        size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
        raise error(f"The {kind} {path} is past the limit of {size}. Check that it is the right file, or split it.")
    return content
