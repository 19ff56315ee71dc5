"""One device's folder at the collector. It is an event log like the device's own, and `collected.json` beside it."""

import json
import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edge_emotion.clients.fleet.protocol import Position, is_personal, without_words
from edge_emotion.clients.state import Line
from edge_emotion.daemon.log_files import LogFiles, file_name, is_file_name
from edge_emotion.daemon.log_folder import locked, prepare_folder, replace_file
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.daemon.permissions import group_id, share_with_group
from edge_emotion.daemon.protocol import encode
from edge_emotion.errors import ServiceError
from edge_emotion.reports import log_settings
from edge_emotion.reports.device import Device
from edge_emotion.reports.erasures import is_erased, read_erased
from edge_emotion.reports.log_files import DAMAGE, parse_line
from edge_emotion.settings import Settings
from edge_emotion.settings.fields import UnsetLimit

NAME = "collected.json"
VERSION = 1
TOTALS_SECONDS = 3600.0


@dataclass(frozen=True)
class Progress:
    """How far one of the device's files has come, and what its copy looked like then."""

    position: Position
    writer: str
    copy: str | None = None
    inode: int = 0
    size: int = 0


class CollectedLog:
    """Its methods raise `OSError` if the folder cannot be written. `own` are the collector's settings."""

    def __init__(self, folder: Path, own: Settings) -> None:
        prepare_folder(str(folder), own.socket_group)
        self.folder = folder
        self._own = own
        self._group = group_id(own.socket_group)
        self.progress = _read_progress(folder / NAME)
        """By the name of the device's file."""
        self._totals_due = 0.0
        self._settings = log_settings.read_log_settings(folder)
        with locked(folder):
            self._files = LogFiles(folder, own.log_megabytes, own.log_days, self._group, self._keep_totals)
        if self._settings:
            self.describe(self._settings, log_settings.read_device(folder))

    @property
    def is_described(self) -> bool:
        return self._settings is not None

    def describe(self, of_device: Settings, device: Device | None) -> None:
        """The privacy mode is the device's. So are the limits at first, and then only the collector's change them."""
        limits: dict[str, Any] = {}
        for name in log_settings.LIMITS:
            is_given = not isinstance(getattr(self._own, name), UnsetLimit)
            limits[name] = getattr(self._own if is_given else self._settings or of_device, name)
        settings = replace(of_device, **limits)
        content = log_settings.encode_log_settings(settings, device)
        file = self.folder / log_settings.NAME
        if not file.exists() or file.read_bytes() != content:
            with locked(self.folder):
                replace_file(file, content, self._group)
        self._settings = settings
        self._files.megabytes = settings.log_megabytes
        self._files.days = settings.log_days

    def note_files(self, offered: Collection[str], taken_over: dict[str, Progress]) -> None:
        """Forget the files that both sides have deleted, and take over what came under another name of the device."""
        progress = {
            name: each
            for name, each in self.progress.items()
            if name in offered or (each.copy and (self.folder / each.copy).exists())
        }
        for name, other in taken_over.items():
            progress[name] = replace(
                progress.get(name, Progress(other.position, other.writer)), position=other.position
            )
        if progress != self.progress:
            with locked(self.folder):
                self._store(progress)

    def append(self, name: str, writer: str, events: Iterable[Line], end: Position) -> None:
        """Write the events that follow this file's position. They are on the disk when it returns.

        The lines are written first and the position after them. What a crash leaves between the two is cut off at the
        next append, for the device sends it again.
        """
        progress = self.progress.get(name, Progress(Position(), writer, name))
        with locked(self.folder):
            if lines := self._allowed_lines(events):
                if name in self.progress and not (progress.copy and (self.folder / progress.copy).exists()):
                    # The earlier part has expired here. Its totals are kept under its name, so the rest needs another.
                    progress = Progress(progress.position, writer, file_name(lines[0][1]))
                progress = self._write(name, progress, b"".join(line for line, _ in lines))
            self._store({**self.progress, name: replace(progress, position=end)})

    def _allowed_lines(self, events: Iterable[Line]) -> list[tuple[bytes, float]]:
        """The sender's rules are applied again, as anyone who may use its topic could have sent these."""
        erased = read_erased(self.folder)
        aggregating = self._settings is None or self._settings.privacy == "aggregate"
        lines = []
        for event in events:
            with suppress(*DAMAGE):
                kept = event if self._own.log_transcripts else without_words(event)
                if kept and not (aggregating and is_personal(kept)):
                    line = encode(kept)
                    _, moment = parse_line(line)
                    lines += [] if is_erased(kept, moment, erased) else [(line, moment)]
        return lines

    def _write(self, name: str, progress: Progress, content: bytes) -> Progress:
        path = self.folder / str(progress.copy)
        with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as copy:
            found = os.fstat(copy.fileno())
            is_as_left = found.st_ino == progress.inode and found.st_size >= progress.size
            if not is_as_left:  # It is new, or `erase` or a restore from a backup has replaced it.
                if self._group is not None:
                    with suppress(OSError):
                        share_with_group(path, self._group, 0o640)
                is_from_start = progress.position == Position()
                progress = replace(progress, inode=found.st_ino, size=0 if is_from_start else found.st_size)
                self._store({**self.progress, name: progress})
            copy.truncate(progress.size)
            copy.write(content)
            copy.flush()
            os.fsync(copy.fileno())
        return replace(progress, size=progress.size + len(content))

    def _store(self, progress: dict[str, Progress]) -> None:
        files = {name: vars(each) for name, each in progress.items()}
        replace_file(self.folder / NAME, encode({"version": VERSION, "files": files}), self._group)
        self.progress = progress

    def tidy(self, now: float) -> None:
        """Keep the hourly totals, and delete what is past the limits."""
        if self._settings is None:
            return
        with locked(self.folder):
            if time.monotonic() >= self._totals_due:
                self._totals_due = time.monotonic() + TOTALS_SECONDS
                self._keep_totals(None)
            self._files.expire(now)

    def _keep_totals(self, only: list[Path] | None) -> None:
        assert self._settings
        keeper = TotalsKeeper(self.folder, self._settings.min_visitors, self._settings.log_totals_days, self._group)
        for _ in keeper.update(only):
            pass


def _read_progress(file: Path) -> dict[str, Progress]:
    """With a file that is missing or damaged, each copy is written anew from the device's log."""
    with suppress(FileNotFoundError, *DAMAGE):
        content = json.loads(file.read_bytes())
        if content["version"] > VERSION:
            raise ServiceError(f"{file} is of a later release. Update edge-emotion on this machine.")
        found = {
            name: Progress(**{**each, "position": Position.from_json(each["position"])})
            for name, each in content["files"].items()
        }
        if all(each.copy is None or is_file_name(each.copy) for each in found.values()):
            return found
    return {}
