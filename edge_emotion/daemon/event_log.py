"""The optional log of events. It writes on a thread of its own, because a memory card can stall for seconds."""

import queue
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from edge_emotion.daemon.log_files import DOUBT_SECONDS, LogFiles
from edge_emotion.daemon.log_folder import locked, replace_file, with_remembered_limits
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.daemon.permissions import group_id
from edge_emotion.daemon.protocol import encode
from edge_emotion.events import Event, Reading, Status
from edge_emotion.privacy.transcripts import without_words
from edge_emotion.reports import log_settings
from edge_emotion.reports.device import Device
from edge_emotion.reports.erasures import is_erased, read_erased
from edge_emotion.settings import Settings

MAX_WAITING = 2000
EXPIRY_SECONDS = 30.0
TOTALS_SECONDS = 3600.0
"""How often the hourly totals are brought up to date. They are also at each start and stop, and before a deletion."""
CLOSE_SECONDS = 3.0
"""How long a stop waits for the disk. Totals that are not done by then are made at the next start."""
STEP_SECONDS = 60.0
"""A clock that gains more than this between two looks has been stepped."""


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


class _Entry(NamedTuple):
    """An event that waits to be written."""

    event: Event
    at: float
    demo: bool
    device: Device
    unqueued: int
    """How many events had found the queue full by then."""


class EventLog:
    """Takes events from the inference loop without waiting, and reports when they cannot be written."""

    def __init__(self, settings: Settings, device: Device) -> None:
        self._folder = Path(str(settings.log_dir))
        self._group = group_id(settings.socket_group)
        self._settings = settings
        self._applied = settings
        self._device = device
        self._logged_device: Device | None = None
        self._limits = with_remembered_limits(self._folder, settings)
        self._totals = TotalsKeeper(self._folder, settings.min_visitors, self._limits.log_totals_days, self._group)
        self._files = LogFiles(
            self._folder, self._limits.log_megabytes, self._limits.log_days, self._group, self._totals.keep
        )
        self._waiting: queue.Queue[_Entry | None] = queue.Queue(MAX_WAITING)
        self._closed = False
        self._file_is_demo = settings.demo
        self._fault: str | None = None
        self._reported = False
        # Two counts of lost events, as each has a thread of its own.
        self._unwritten = 0
        self._unqueued = 0
        self._losses_logged = 0
        self._thread = threading.Thread(target=self._run, name="EventLog", daemon=True)
        self._thread.start()

    def configure(self, settings: Settings, device: Device) -> None:
        """Take new settings. They hold for the events that follow."""
        self._device = device
        self._settings = settings

    def take(self, events: Sequence[Event]) -> None:
        settings = self._settings
        for event in events if settings.log_transcripts else without_words(events):
            if settings.log_readings or not isinstance(event, Reading):
                try:
                    self._waiting.put_nowait(_Entry(event, time.time(), settings.demo, self._device, self._unqueued))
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

    def close(self) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(None)
        self._thread.join(CLOSE_SECONDS)

    # The rest runs on the log's own thread.

    def _run(self) -> None:
        clock = SteadyClock(time.time(), time.monotonic())
        totals_due = 0.0
        while not self._closed:
            self._remember_settings()
            if time.monotonic() >= totals_due:
                totals_due = time.monotonic() + TOTALS_SECONDS
                self._update_totals()
            with suppress(OSError), locked(self._folder):
                self._files.expire(clock.now(time.time(), time.monotonic()))
            self._write_waiting(EXPIRY_SECONDS)
        self._update_totals()

    def _apply_settings(self) -> None:
        settings = self._settings
        if settings is self._applied:
            return
        self._limits = with_remembered_limits(self._folder, settings)
        self._applied = settings
        self._files.megabytes = self._limits.log_megabytes
        self._files.days = self._limits.log_days
        self._totals.min_visitors = settings.min_visitors
        self._totals.days = self._limits.log_totals_days
        self._remember_settings()

    def _remember_settings(self) -> None:
        """Store the settings if the folder's differ. On a full disk, this is tried again later."""
        content = log_settings.encode_log_settings(self._limits, self._device)
        file = self._folder / log_settings.NAME
        with suppress(OSError):
            if file.read_bytes() == content:
                return
        with suppress(OSError), locked(self._folder):
            replace_file(file, content, self._group)

    def _update_totals(self) -> None:
        """There may be many files to sum up, as after an upgrade, so new events are written in between."""
        updates = self._totals.update()
        with suppress(OSError):  # No file is deleted before its totals are stored, so this can wait.
            while True:
                with locked(self._folder):
                    if next(updates, None) is None:
                        return
                self._write_waiting(0.0)

    def _write_waiting(self, seconds: float) -> None:
        """Write the events that come within this time, or with 0 those that are waiting."""
        deadline = time.monotonic() + seconds
        for _ in range(MAX_WAITING):
            if self._closed:
                return
            try:
                entry = self._waiting.get(timeout=max(deadline - time.monotonic(), 0.0))
            except queue.Empty:
                return
            self._apply_settings()
            if entry is None:
                self._closed = True
                self._files.close()
            else:
                self._write(entry)

    def _write(self, entry: _Entry) -> None:
        event = entry.event
        line: dict[str, Any] = event.to_dict()
        line["at"] = datetime.fromtimestamp(entry.at, timezone.utc).isoformat(timespec="milliseconds")
        if entry.demo:
            line["demo"] = True
        losses = self._unwritten + entry.unqueued
        if losses > self._losses_logged:
            line["lost"] = losses - self._losses_logged
        with_device = {**line, "device": entry.device.to_dict()}
        if entry.device != self._logged_device:
            line = with_device
        if entry.demo != self._file_is_demo:
            self._files.close()
            self._file_is_demo = entry.demo
        try:
            with locked(self._folder):
                if "start" in line and self._began_before_erasure(line, entry.at):
                    return
                self._files.append(encode(line), entry.at, lambda: encode(with_device))
        except OSError as error:
            self._fault = error.strerror
            self._unwritten += 1
        else:
            self._losses_logged = losses
            self._logged_device = entry.device
            # The log's own short statuses may fit where no other event does, and prove nothing.
            if not (isinstance(event, Status) and event.source in ("log", "uptime")):
                self._fault = None

    def _began_before_erasure(self, line: dict[str, Any], at: float) -> bool:
        """Whether this is a visit or a bucket that was under way in a stretch that has been erased since."""
        return is_erased(line, at, [(start, end) for start, end in read_erased(self._folder) if end <= at])
