"""The media files in a folder."""

import os
from collections.abc import Iterator

from edge_emotion.events import Failure

SUFFIXES = frozenset(
    "3gp aac aif aiff amr asf au avi avif bmp caf flac flv gif heic heif jfif jpe jpeg jpg m2ts m4a m4v mjpeg mka"  # noqa: SIM905
    " mkv mov mp3 mp4 mpeg mpg mts oga ogg ogv opus pgm png ppm tif tiff ts wav weba webm webp wma wmv".split()
)


def media_files(path: str) -> Iterator[str | Failure]:
    """A file as it is; for a folder, the media below it in order of name, less what is hidden."""
    if not os.path.isdir(path):
        yield path
        return
    errors: list[OSError] = []
    found = 0
    for folder, folders, names in os.walk(path, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        for name in sorted(names):
            if not name.startswith(".") and os.path.splitext(name)[1][1:].lower() in SUFFIXES:
                found += 1
                yield os.path.join(folder, name)
    for error in errors:
        yield Failure(error.filename, f"{error.filename} cannot be listed: {error.strerror}. Check its permissions.")
    if not found and not errors:
        yield Failure(
            path, f"{path} holds no video, audio or picture files. Name a file to read it whatever its ending."
        )
