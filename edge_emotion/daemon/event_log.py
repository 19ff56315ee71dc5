"""The optional log of events. It writes on a thread of its own, because a memory card can stall for seconds."""

import os
import queue
import re
import threading
import time
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from edge_emotion.daemon.protocol import encode
from edge_emotion.errors import ServiceError
from edge_emotion.events import Event, Reading, Status
from edge_emotion.privacy.transcripts import without_words
from edge_emotion.settings import Settings

PARTS = 10
"""The log is cut into about this many files, so that dropping the oldest loses a tenth."""
DAY = 86_400
_NAME, _STAMP = re.compile(r"events-(\d{8}T\d{6}\.\d{6})Z\.jsonl"), "%Y%m%dT%H%M%S.%f"


class LogFiles:
    """Times are Unix times, and come as arguments. Files with other names are left alone."""

    def __init__(self, folder: Path, megabytes: float, days: float) -> None:
        self._folder = folder
        self.megabytes, self.days = megabytes, days
        self._open: tuple[Path, int] | None = None
        self._began, self._size = 0.0, 0
        for _, file in self._files()[-1:]:
            with suppress(OSError):
                _cut_torn_line(file)

    def _files(self) -> list[tuple[float, Path]]:
        """Each with the time of its first event, oldest first."""
        found = []
        for file in self._folder.glob("events-*.jsonl"):
            if name := _NAME.fullmatch(file.name):
                with suppress(ValueError):
                    found.append((datetime.strptime(name[1], _STAMP).replace(tzinfo=timezone.utc).timestamp(), file))
        return sorted(found)

    def append(self, line: bytes, now: float) -> None:
        """Raises `OSError` if the line cannot be written whole, and leaves none of it."""
        full = self._size + len(line) > self.megabytes * 1e6 / PARTS
        gone = self._open and not self._open[0].exists()  # Cleared or collected by the operator.
        if full or gone or not 0 <= now - self._began < min(DAY, self.days * DAY / PARTS):
            self.close()
        if self._open is None:
            self.expire(now)
            file = self._folder / f"events-{datetime.fromtimestamp(now, timezone.utc):{_STAMP}}Z.jsonl"
            descriptor = os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            self._open, self._began, self._size = (file, descriptor), now, os.fstat(descriptor).st_size
        try:
            written = 0
            while written < len(line):
                written += os.write(self._open[1], line[written:])
        except OSError:
            os.ftruncate(self._open[1], self._size)
            raise
        self._size += len(line)

    def expire(self, now: float) -> None:
        """Delete each file whose first event is too old, then the oldest until the current one has room to fill."""
        room = self.megabytes * 1e6 * (1 - 1 / PARTS)
        for began, file in reversed(self._files()):
            with suppress(OSError):
                if not self._open or file != self._open[0]:
                    room -= file.stat().st_size
                if room < 0 or now - began > self.days * DAY:
                    file.unlink()
        if self._open and not self._open[0].exists():
            self.close()

    def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            with suppress(OSError):
                os.fsync(opened[1])
                if not self._size:
                    opened[0].unlink()
            os.close(opened[1])


def _cut_torn_line(file: Path) -> None:
    """A power cut can leave half a line, or zeros, at the end."""
    with file.open("r+b") as opened:
        end = opened.seek(0, os.SEEK_END)
        while end:
            start = opened.seek(max(end - 65536, 0))
            end = start + opened.read(end - start).rfind(b"\n") + 1
            if end > start:
                break
        opened.truncate(end)


MAX_WAITING = 2000
EXPIRY_SECONDS = 30.0


def prepare_folder(folder: str) -> None:
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        cause = None if os.access(folder, os.W_OK | os.X_OK) else "Permission denied"
    except OSError as error:
        cause = error.strerror
    if cause:
        raise ServiceError(f"The event log cannot be kept in {folder}: {cause}. Choose a log_dir that may be written.")


class EventLog:
    def __init__(self, settings: Settings) -> None:
        self._files = LogFiles(Path(str(settings.log_dir)), settings.log_megabytes, settings.log_days)
        self.configure(settings)
        self._waiting: queue.Queue[tuple[Event, float] | None] = queue.Queue(MAX_WAITING)
        self._fault: str | None = None
        self._reported, self._unwritten, self._unqueued = False, 0, 0
        self._thread = threading.Thread(target=self._run, name="EventLog", daemon=True)
        self._thread.start()

    def configure(self, settings: Settings) -> None:
        self._readings, self._transcripts = settings.log_readings, settings.log_transcripts
        self._files.megabytes, self._files.days = settings.log_megabytes, settings.log_days

    def take(self, events: list[Event]) -> None:
        for event in events if self._transcripts else without_words(events):
            if self._readings or not isinstance(event, Reading):
                try:
                    self._waiting.put_nowait((event, time.time()))
                except queue.Full:
                    self._fault, self._unqueued = "the disk does not keep up", self._unqueued + 1

    def news(self, now: float) -> list[Event]:
        """A status when writing begins to fail, and one when it works again."""
        fault, lost = self._fault, self._unwritten + self._unqueued
        if bool(fault) == self._reported:
            return []
        self._reported = bool(fault)
        if fault:
            return [
                Status(
                    now,
                    "log",
                    "failed",
                    f"Events are not being logged: {fault}. Check the disk; if log_dir was deleted, restart.",
                    lost,
                )
            ]
        return [Status(now, "log", "ok", f"Logging again. {lost} events have been left out so far.", lost)]

    def _run(self) -> None:
        expired = -EXPIRY_SECONDS
        while True:
            if time.monotonic() - expired >= EXPIRY_SECONDS:
                expired = time.monotonic()
                self._files.expire(time.time())
            try:
                entry = self._waiting.get(timeout=EXPIRY_SECONDS)
            except queue.Empty:
                continue
            if entry is None:
                return self._files.close()
            self._write(*entry)

    def _write(self, event: Event, now: float) -> None:
        at = datetime.fromtimestamp(now, timezone.utc).isoformat(timespec="milliseconds")
        try:
            self._files.append(encode({**event.to_dict(), "at": at}), now)
        except OSError as error:
            self._fault, self._unwritten = error.strerror, self._unwritten + 1
        else:
            # The log's own short status may fit where no other event does, and proves nothing.
            if not (isinstance(event, Status) and event.source == "log"):
                self._fault = None

    def close(self) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(None)
        self._thread.join(0.5)
