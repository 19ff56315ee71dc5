"""The daemon's settings together with the files that they name, as they were when they were read."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.runtime.bundle import shipped_folder
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import MAX_FILE_BYTES
from edge_emotion.settings.text_files import read_text_file

MergeWithFlags = Callable[[Mapping[str, Any]], Settings]
"""Makes the settings from a settings file's values and the command's flags."""
MODEL_SETTINGS = ("models", "adaptation")


@dataclass(frozen=True)
class Origin:
    """All that is needed to make the same settings again after their files have changed."""

    file_values: Mapping[str, Any]
    link_targets: Mapping[str, str]
    """Where the paths of the models led, by their absolute path."""
    phrases: Mapping[str, str]
    """The text of the phrases file, if one is in use, by its absolute path."""

    @staticmethod
    def of(settings: Settings, file_values: Mapping[str, Any]) -> "Origin":
        paths = [path for name in MODEL_SETTINGS if (path := getattr(settings, name))]
        phrases = {}
        if settings.respond and settings.phrases:
            text = read_text_file(settings.phrases, "phrases file", MAX_FILE_BYTES, SettingsError)
            phrases[os.path.abspath(settings.phrases)] = text
        return Origin(file_values, {os.path.abspath(path): os.path.realpath(path) for path in paths}, phrases)


class Configuration:
    """What a start or a reload has read. Make it before the models are loaded, so that no later change is missed."""

    def __init__(self, settings: Settings, origin: Origin) -> None:
        self.settings = settings
        self.origin = origin
        files = sorted(Path(settings.models or shipped_folder()).glob("*"))
        self.model_files = _versions([*files, Path(settings.adaptation)] if settings.adaptation else files)
        """This differs once any file of the models has been written or replaced, or a link leads elsewhere."""


def _versions(files: Iterable[Path]) -> list[tuple[int, int, int]]:
    versions = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            versions.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return versions
