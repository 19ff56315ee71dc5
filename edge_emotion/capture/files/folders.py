"""The media files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from edge_emotion.events import Failure

PICTURE_SUFFIXES = frozenset("avif bmp heic heif jfif jpe jpeg jpg pgm png ppm tif tiff webp".split())  # noqa: SIM905
SOUND_SUFFIXES = frozenset("aac aif aiff amr au caf flac m4a mka mp3 oga ogg opus wav weba wma".split())  # noqa: SIM905
VIDEO_SUFFIXES = frozenset(
    "3gp apng asf avi flv gif m2ts m4v mjpeg mkv mov mp4 mpeg mpg mts ogv ts webm wmv".split()  # noqa: SIM905
)
SUFFIXES = PICTURE_SUFFIXES | SOUND_SUFFIXES | VIDEO_SUFFIXES


def media_files(path: str) -> Iterator[str | Failure]:
    """Yield a file as it is, or the media files below a folder in order of name. Hidden ones are left out."""
    if not os.path.isdir(path):
        yield path
        return
    errors: list[OSError] = []
    found = 0
    visited = {os.path.realpath(path)}
    for folder, folders, names in os.walk(path, onerror=errors.append, followlinks=True):
        folders[:] = _folders_to_enter(folder, folders, visited)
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


def _folders_to_enter(parent: str, names: list[str], visited: set[str]) -> list[str]:
    """Follow links, but enter no folder twice, and none that holds `parent`. Adds the chosen ones to `visited`."""
    chosen = []
    # Of a folder and a link to it beside it, the folder's own name is the one to report.
    for name in sorted(names, key=lambda name: (os.path.islink(os.path.join(parent, name)), name)):
        target = os.path.realpath(os.path.join(parent, name))
        is_hidden = name.startswith(".") or name == "__MACOSX"
        leads_up = Path(os.path.realpath(parent)).is_relative_to(target)
        if not (is_hidden or leads_up or target in visited):
            visited.add(target)
            chosen.append(name)
    return sorted(chosen)
