"""The optional log of events. It writes on a thread of its own, because a memory card can stall for seconds."""

import os
import queue
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from edge_emotion.daemon.log_files import DAY, LogFiles
from edge_emotion.daemon.permissions import group_id, share_with_group
from edge_emotion.daemon.protocol import encode
from edge_emotion.errors import ServiceError
from edge_emotion.events import Event, Reading, Status
from edge_emotion.privacy.transcripts import without_words
from edge_emotion.settings import Settings

MAX_WAITING = 2000
EXPIRY_SECONDS = 30.0
STEP_SECONDS = 60.0
"""A clock that gains more than this between two looks has been stepped."""
DOUBT_SECONDS = DAY


def prepare_folder(folder: str, group: str | None) -> None:
    """A new folder is opened to the socket's group. One that is there keeps the permissions that it was given."""
    try:
        is_new = not os.path.isdir(folder)
        os.makedirs(folder, 0o700, exist_ok=True)
        if is_new and (readers := group_id(group)) is not None:
            share_with_group(Path(folder), readers, 0o750)
        cause = None if os.access(folder, os.W_OK | os.X_OK) else "Permission denied"
    except OSError as error:
        cause = error.strerror
    if cause:
        raise ServiceError(f"The event log cannot be kept in {folder}: {cause}. Choose a log_dir that may be written.")


class SteadyClock:
    """The wall clock, less any step forward that has not yet held for a day. Files are deleted by this time."""

    def __init__(self, wall: float, monotonic: float) -> None:
        self._offset = wall - monotonic
        self._agreed = monotonic
        """When the wall clock was last believed."""

    def now(self, wall: float, monotonic: float) -> float:
        if wall - monotonic < self._offset + STEP_SECONDS or monotonic - self._agreed >= DOUBT_SECONDS:
            self._offset = wall - monotonic
            self._agreed = monotonic
        return monotonic + self._offset


class EventLog:
    """Takes events from the inference loop without waiting, and reports when they cannot be written."""

    def __init__(self, settings: Settings) -> None:
        folder = Path(str(settings.log_dir))
        self._files = LogFiles(folder, settings.log_megabytes, settings.log_days, group_id(settings.socket_group))
        self.configure(settings)
        self._waiting: queue.Queue[tuple[Event, float] | None] = queue.Queue(MAX_WAITING)
        self._fault: str | None = None
        self._reported = False
        # Two counts of lost events, as each has a thread of its own.
        self._unwritten = 0
        self._unqueued = 0
        self._thread = threading.Thread(target=self._run, name="EventLog", daemon=True)
        self._thread.start()

    def configure(self, settings: Settings) -> None:
        self._readings = settings.log_readings
        self._transcripts = settings.log_transcripts
        self._files.megabytes = settings.log_megabytes
        self._files.days = settings.log_days

    def take(self, events: Sequence[Event]) -> None:
        for event in events if self._transcripts else without_words(events):
            if self._readings or not isinstance(event, Reading):
                try:
                    self._waiting.put_nowait((event, time.time()))
                except queue.Full:
                    self._fault = "the disk does not keep up"
                    self._unqueued += 1

    def news(self, now: float) -> list[Event]:
        """A status when writing begins to fail, and one when it works again."""
        fault = self._fault
        lost = self._unwritten + self._unqueued
        if bool(fault) == self._reported:
            return []
        self._reported = bool(fault)
        if fault:
            message = f"Events are not being logged: {fault}. Check the disk; if log_dir was deleted, restart."
            return [Status(now, "log", "failed", message, lost)]
        return [Status(now, "log", "ok", f"Logging again. {lost} events have been left out so far.", lost)]

    def _run(self) -> None:
        clock = SteadyClock(time.time(), time.monotonic())
        expired = -EXPIRY_SECONDS
        while True:
            if time.monotonic() - expired >= EXPIRY_SECONDS:
                expired = time.monotonic()
                self._files.expire(clock.now(time.time(), expired))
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
            self._fault = error.strerror
            self._unwritten += 1
        else:
            # The log's own short statuses may fit where no other event does, and prove nothing.
            if not (isinstance(event, Status) and event.source in ("log", "uptime")):
                self._fault = None

    def close(self) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(None)
        self._thread.join(0.5)
