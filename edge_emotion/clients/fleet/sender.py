"""The device's side: sends the collector what it does not have yet, one batch at a time."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from edge_emotion.clients.fleet.batches import events_after, read_batch
from edge_emotion.clients.fleet.protocol import (
    COLLECTOR_TOPIC,
    VERSION,
    Identity,
    Position,
    is_personal,
    without_words,
)
from edge_emotion.clients.relay import print_note
from edge_emotion.clients.state import Line
from edge_emotion.daemon.log_files import dated_files
from edge_emotion.errors import InputError
from edge_emotion.reports.device import Device
from edge_emotion.reports.log_files import DAMAGE, first_lines, log_files, read_lines, unreadable
from edge_emotion.reports.log_settings import encode_log_settings, read_device, read_log_settings
from edge_emotion.settings import Settings

POLL_SECONDS = 1.0
FIRST_TIMEOUT_SECONDS = 5.0
LAST_TIMEOUT_SECONDS = 60.0


class LogSender:
    """It stores nothing. After a start, a timeout or any doubt, it offers its files and is told where to go on."""

    def __init__(
        self,
        identity: Identity,
        publish: Callable[[str, str], object],
        readings: bool,
        transcripts: bool,
        tell: Callable[[str], None] = print_note,
    ) -> None:
        self._identity = identity
        self._publish = publish
        self._readings = readings
        self._print = tell
        self._transcripts = transcripts
        self.topics = (identity.acknowledged_topic, COLLECTOR_TOPIC)
        """What `take` must be given."""
        self._has_collector = False
        self._offered_settings: Line | None = None
        self._positions: dict[str, Position] | None = None
        """What the collector has, or None if it must be asked."""
        self._finished: dict[str, tuple[int, int]] = {}
        """The size and the time of change of each file that had nothing more to send."""
        self._awaited: str | None = None
        self._due = 0.0
        self._timeout = FIRST_TIMEOUT_SECONDS
        self._note = ""

    def start_over(self) -> None:
        """Call this when the connection is new, as an answer may have been lost."""
        self._positions = None
        self._awaited = None
        self._due = 0.0
        self._timeout = FIRST_TIMEOUT_SECONDS

    def take(self, topic: str, payload: bytes) -> None:
        if topic == COLLECTOR_TOPIC:
            self._has_collector = payload == b"online"
            self.start_over()
            return
        with suppress(*DAMAGE):
            answer = json.loads(payload)
            if self._awaited and answer["id"] == self._awaited:
                told = {name: Position.from_json(each) for name, each in answer["positions"].items()}
                known = self._positions or {}
                self.start_over()
                self._positions = known | told

    def tick(self, now: float, log_dir: str | None, aggregating: bool) -> None:
        """Send the next message if one is due. `now` is a steady clock's time."""
        if not self._has_collector or now < self._due:
            return
        if self._awaited:
            self._awaited = None
            self._positions = None
            self._timeout = min(2 * self._timeout, LAST_TIMEOUT_SECONDS)
            self._tell("`collect` does not answer. Look at its messages, and at the broker's rules of access.")
        self._due = now + POLL_SECONDS
        if not log_dir:
            self._tell("`collect` is listening, but the daemon keeps no event log to send it. Set its log_dir.")
            return
        try:
            message = self._next_message(Path(log_dir), aggregating)
        except (InputError, OSError) as error:
            self._tell(str(unreadable(Path(log_dir), error) if isinstance(error, OSError) else error))
            return
        if message:
            self._awaited = secrets.token_hex(8)
            self._due = now + self._timeout
            self._publish(self._identity.sent_topic, json.dumps({"version": VERSION, "id": self._awaited, **message}))

    def _next_message(self, folder: Path, aggregating: bool) -> Line | None:
        log_files(folder)  # It says why a folder cannot be read.
        files = [file for _, file in dated_files(folder)]
        settings = read_log_settings(folder) or Settings()
        settings = replace(settings, privacy="aggregate") if aggregating else settings
        described = json.loads(encode_log_settings(settings, read_device(folder)))
        if self._positions is None or described != self._offered_settings:
            self._offered_settings = described
            self._positions = None
            self._finished = {}
            return {"settings": described, "files": {file.name: self._writer_of(file) for file in files}}
        self._tell("Sending the event log to `collect`.")
        for file in files:
            with suppress(FileNotFoundError):  # It has expired meanwhile.
                if batch := self._next_batch(file, self._positions, settings.privacy == "aggregate"):
                    return batch
        self._positions = {file.name: self._positions[file.name] for file in files if file.name in self._positions}
        self._finished = {file.name: self._finished[file.name] for file in files if file.name in self._finished}
        return None

    def _next_batch(self, file: Path, positions: dict[str, Position], aggregating: bool) -> Line | None:
        found = file.stat()
        state = (found.st_size, found.st_mtime_ns)
        if self._finished.get(file.name) == state:
            return None
        start = positions.get(file.name, Position())
        events, end = read_batch(file, start)
        if end == start or (aggregating and _tells_of_people(file, start)):
            self._finished[file.name] = state
            return None
        sent = [shared for event in events if (shared := self._shared(event))]
        return {"file": file.name, "writer": self._writer_of(file), "start": start, "end": end, "events": sent}

    def _shared(self, event: Line) -> Line | None:
        if event["type"] == "reading" and not self._readings:
            return None
        with suppress(*DAMAGE):
            return event if self._transcripts else without_words(event)
        return None

    def _writer_of(self, file: Path) -> str:
        """What the device was called when it began the file. By this, the collector knows it under a new name."""
        with suppress(IndexError, *DAMAGE):
            device = Device.from_dict(first_lines(read_lines(file))[0][0]["device"])
            return str(Identity(device.name, device.site))
        return str(self._identity)

    def _tell(self, note: str) -> None:
        if note != self._note:
            self._note = note
            self._print(note)


def _tells_of_people(file: Path, start: Position) -> bool:
    """Such a file is held back whole. Its other lines alone would say that the device worked and nobody came."""
    return any(event and is_personal(event) for event, _ in events_after(file, start))
