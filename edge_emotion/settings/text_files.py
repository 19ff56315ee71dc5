"""A text file as people save it."""

import os

from edge_emotion.errors import EdgeEmotionError, InputError


def read_text_file(
    path: str | os.PathLike[str], kind: str, limit: int, error: type[EdgeEmotionError] = InputError, hint: str = ""
) -> str:
    """`kind` names the file in a message, and `limit` is in bytes. `hint` is for a file that is not text."""
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as cause:
        raise error(f"The {kind} {path} cannot be read: {cause.strerror}. Check its path and owner.") from None
    if len(content) > limit:
        size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
        raise error(f"The {kind} {path} is past the limit of {size}. Check that it is the right file, or split it.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise error(f"The {kind} {path} is a workbook, a document or an archive. Save it as CSV or plain text.")
    try:
        # Editors on Windows save with a byte-order mark, as UTF-16, or in the old Western code page.
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise error(f"The {kind} {path} is not text. Check that it is the right file, and save it as UTF-8.{hint}")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
