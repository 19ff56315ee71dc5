"""Keeps the last good settings while a reload stands rejected, so that the next start goes on with them too."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from edge_emotion.daemon.checking import check_start_apart
from edge_emotion.daemon.configuration import MODEL_SETTINGS, Configuration, MergeWithFlags, Origin
from edge_emotion.daemon.systemd.notify import Notifier
from edge_emotion.errors import EdgeEmotionError
from edge_emotion.events import Status
from edge_emotion.settings.environment import state_folder
from edge_emotion.settings.loading import MAX_FILE_BYTES

VERSION = 1


class LastGood:
    """One file in the state folder, which is empty unless the latest reload was rejected.

    It is opened here, since the lock-down lets no file be opened for writing later. The record holds only for the very
    settings file that was rejected. One that was edited since may ask for more privacy, so a fault in it stops a start.
    """

    def __init__(self, config: str | None, other_source: str | None = None) -> None:
        """`other_source` is a path in a flag, such as the models'. With neither, there is nothing to keep."""
        self._config = config
        self._descriptor: int | None = None
        source = config or other_source
        key = hashlib.sha256(os.fsencode(os.path.abspath(source or ""))).hexdigest()[:12]
        self._path = state_folder() / f"{key}.last-good.json"
        if source:
            with suppress(OSError):
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def keep(self, good: Configuration) -> str:
        """Take note that a reload was rejected. Returns a sentence for the status if that cannot be done."""
        record = {"version": VERSION, "rejected": self._config_checksum(), "origin": asdict(good.origin)}
        if self._write(json.dumps(record).encode()):
            return ""
        return f" A restart cannot go on with the old settings, as {self._path} cannot be written."

    def forget(self) -> None:
        self._write(b"")

    def _write(self, content: bytes) -> bool:
        """Returns whether it was written whole."""
        if self._descriptor is None:
            return False
        try:
            os.ftruncate(self._descriptor, 0)
            written = os.write(self._descriptor, content)
            os.fsync(self._descriptor)
        except OSError:
            return False
        return written == len(content)

    def for_start(
        self, load: Callable[[], Configuration], merge: MergeWithFlags
    ) -> tuple[Configuration, Status | None]:
        """What `load` gives. If a reload rejected that and it is still no good: the last good, and a status."""
        origin = self._kept_origin()
        if origin is None:
            return load(), None
        try:
            configuration = load()
            Notifier().expect_loading(configuration.settings.backend)
            check_start_apart(configuration.settings)
        except EdgeEmotionError as error:
            message = f"Started with the last good settings, as a reload rejected the present ones. {error}"
            return self._restore(origin, merge), Status(0.0, "settings", "rejected", message)
        return configuration, None

    def _kept_origin(self) -> Origin | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(self._path.read_bytes())
            if record["version"] == VERSION and record["rejected"] == self._config_checksum():
                return Origin(**record["origin"])
        return None

    def _restore(self, origin: Origin, merge: MergeWithFlags) -> Configuration:
        settings = merge(origin.file_values)
        paths: dict[str, Any] = {}
        for name in MODEL_SETTINGS:
            if path := getattr(settings, name):
                paths[name] = origin.link_targets.get(os.path.abspath(path), path)
        if settings.phrases and (text := origin.phrases.get(os.path.abspath(settings.phrases))):
            copy = self._path.with_suffix(".phrases.toml")
            copy.write_text(text, "utf-8")
            paths["phrases"] = str(copy)
        return Configuration(replace(settings, **paths), origin)

    def _config_checksum(self) -> str | None:
        if self._config:
            with suppress(OSError), Path(self._config).open("rb") as file:
                return hashlib.sha256(file.read(MAX_FILE_BYTES)).hexdigest()
        return None

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
