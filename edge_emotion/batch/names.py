"""Names the results of each recording after it. The same inputs get the same names on every run and every machine."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

MAX_NAME_BYTES = 220
"""A file's name has 255 at most, and an ending is still to come."""


def result_names(found_in: Mapping[str, str]) -> dict[str, str]:
    """For each recording, the path of its results below their folder, with no ending.

    `found_in` gives the folder that each was found in. Its subfolders are kept: `day1/clip.mp4` gives `day1/clip`.
    Recordings that would share a name keep their own endings, and if need be the folders that tell them apart.
    """
    relative = {path: os.path.relpath(path, folder or ".") for path, folder in found_in.items()}
    names = {path: os.path.splitext(name)[0] for path, name in relative.items()}
    _rename_alike(names, lambda paths: [relative[path] for path in paths])
    _rename_alike(names, _from_common_folder)
    _rename_alike(names, lambda paths: [f"{names[path]}-{number}" for number, path in enumerate(sorted(paths), 1)])
    return {path: _shortened(name) for path, name in names.items()}


def _rename_alike(names: dict[str, str], longer: Callable[[Sequence[str]], list[str]]) -> None:
    """Names that differ only in case are alike too, as they are on some file systems."""
    groups = defaultdict(list)
    for path in sorted(names):
        groups[names[path].casefold()].append(path)
    for paths in groups.values():
        if len(paths) > 1:
            names.update(zip(paths, longer(paths), strict=True))


def _from_common_folder(paths: Sequence[str]) -> list[str]:
    common = os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in paths])
    return [os.path.splitext(os.path.relpath(path, common))[0] for path in paths]


def _shortened(name: str) -> str:
    last = os.fsencode(Path(name).name)
    if len(last) <= MAX_NAME_BYTES:
        return name
    kept = last[: MAX_NAME_BYTES - 9].decode(errors="ignore")
    return str(Path(name).with_name(f"{kept}-{hashlib.sha256(last).hexdigest()[:8]}"))
