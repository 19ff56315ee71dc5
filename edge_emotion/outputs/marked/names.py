"""Choose the name of each marked copy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from edge_emotion.capture.files.folders import PICTURE_SUFFIXES, SOUND_SUFFIXES

MAX_STEM_BYTES = 230
"""A file's name has 255 at most."""


class CopyNames:
    """No copy takes the place of one of the `inputs`, of the command's other `outputs`, or of another copy."""

    def __init__(self, folder: str, inputs: Sequence[str], outputs: Iterable[str]) -> None:
        self._folder = folder
        self._inputs = inputs
        self._taken = {os.path.realpath(path).casefold() for path in chain(inputs, outputs)}
        self._identities = {identity for path in inputs if (identity := _identity(path))}
        self._chosen: dict[tuple[str, str], str] = {}

    def expected(self) -> Iterator[tuple[str, str]]:
        """Each input with the name of its copy, as far as its ending tells before it is opened."""
        for path in self._inputs:
            ending = Path(path).suffix[1:].lower()
            if ending not in SOUND_SUFFIXES and os.path.exists(path):
                yield path, self.of(path, ".png" if ending in PICTURE_SUFFIXES else ".mp4")

    def of(self, path: str, suffix: str) -> str:
        if (path, suffix) not in self._chosen:
            self._chosen[path, suffix] = self._free_name(path, suffix)
        return self._chosen[path, suffix]

    def _free_name(self, path: str, suffix: str) -> str:
        """The file's own name if that is free, or else with -marked, -marked-2 and so on."""
        stem = os.fsdecode(os.fsencode(Path(path).stem)[:MAX_STEM_BYTES])
        for ending in chain(["", "-marked"], (f"-marked-{number}" for number in count(2))):
            name = f"{stem}{ending}{suffix}"
            target = os.path.join(self._folder, name)
            place = os.path.realpath(target).casefold()
            if place not in self._taken and _identity(target) not in self._identities and not os.path.isdir(target):
                break
        self._taken.add(place)
        return name


def _identity(path: str) -> tuple[int, int] | None:
    """The same for every name of one file."""
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return found.st_dev, found.st_ino
    return None
