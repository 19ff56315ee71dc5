"""The collector: answers each device's messages, and keeps a log folder for each."""

import json
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from edge_emotion.clients.fleet import collected_log
from edge_emotion.clients.fleet.collected_log import CollectedLog, Progress
from edge_emotion.clients.fleet.protocol import VERSION, Identity, Position
from edge_emotion.clients.relay import print_note
from edge_emotion.clients.state import Line
from edge_emotion.daemon.event_log import SteadyClock
from edge_emotion.daemon.log_files import is_file_name
from edge_emotion.errors import EdgeEmotionError, ServiceError
from edge_emotion.reports.device import Device
from edge_emotion.reports.log_files import DAMAGE
from edge_emotion.reports.log_settings import REMEMBERED
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings

MAX_DEVICES = 10_000
TIDY_SECONDS = 300.0
"""How often each folder is held to its limits."""
REPEAT_SECONDS = 600
"""A trouble that lasts is told this often."""


class Collector:
    """A message that cannot be stored gets no answer, so its device keeps it and tries again."""

    def __init__(self, settings: Settings, publish: Callable[[str, str], object]) -> None:
        self._settings = settings
        self._folder = Path(str(settings.log_dir))
        self._publish = publish
        self._clock = SteadyClock(time.time(), time.monotonic())
        self._logs: dict[str, CollectedLog] = {}
        self._tidy_due: OrderedDict[str, float] = OrderedDict()
        """For each folder's name, the soonest first."""
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        """For each writer, the folders that hold a file of it. There are several if a device has been renamed."""
        for file in sorted(self._folder.glob(f"*/{collected_log.NAME}")):
            self._open(file.parent.name, first_tidy=0.0)

    def take(self, topic: str, payload: bytes) -> None:
        try:
            identity = Identity.of_topic(topic)
            message = json.loads(payload)
            if message["version"] != VERSION:
                raise ServiceError("Its release is newer than this one. Update edge-emotion on this machine.")
            take = self._take_offer if "files" in message else self._take_batch
            if (positions := take(identity, message)) is not None:
                answer = {"version": VERSION, "id": message["id"], "positions": positions}
                self._publish(identity.acknowledged_topic, json.dumps(answer))
        except OSError as error:
            _warn(f"Events cannot be stored in {self._folder}: {error.strerror}. The devices keep them meanwhile.")
        except EdgeEmotionError as error:
            _warn(f"A message on {topic} was refused. {error}")
        except DAMAGE:
            _warn(f"A message on {topic[:200]} was ignored, as it is not from `edge-emotion bridge mqtt`.")

    def tidy(self) -> None:
        """Tidy one folder, if one is due. Call it often."""
        name, due = next(iter(self._tidy_due.items()), ("", None))
        if due is None or time.monotonic() < due:
            return
        self._tidy_due[name] = time.monotonic() + TIDY_SECONDS
        self._tidy_due.move_to_end(name)
        try:
            self._logs[name].tidy(self._clock.now(time.time(), time.monotonic()))
        except FileNotFoundError:  # The operator has removed this device's folder.
            del self._logs[name], self._tidy_due[name]
        except (OSError, EdgeEmotionError) as error:
            _warn(f"{self._folder / name} cannot be held to its limits: {error}")

    def _open(self, name: str, first_tidy: float) -> CollectedLog:
        log = self._logs[name] = CollectedLog(self._folder / name, self._settings)
        self._tidy_due.setdefault(name, first_tidy)
        for progress in log.progress.values():
            self._holders[progress.writer].add(name)
        return log

    def _existing(self, name: str) -> CollectedLog | None:
        log = self._logs.get(name)
        return log if log and log.folder.is_dir() else None

    def _take_offer(self, identity: Identity, offer: Line) -> dict[str, Position]:
        settings = load_settings(**{name: offer["settings"][name] for name in REMEMBERED})
        device = None
        if "device" in offer["settings"]:  # The broker's rules vouch for the topic, so its names count.
            device = replace(Device.from_dict(offer["settings"]["device"]), name=identity.name, site=identity.site)
        files = dict(offer["files"])
        if not (log := self._existing(identity.folder_name)):
            if len(self._logs) >= MAX_DEVICES:
                raise ServiceError(f"There are {MAX_DEVICES:,} devices already. Use a second broker and `collect`.")
            log = self._open(identity.folder_name, time.monotonic() + TIDY_SECONDS)
            print_note(f"Collecting {identity} in {log.folder}.")
        log.describe(settings, device)
        log.note_files(files, self._collected_elsewhere(log, files))
        return {name: each.position for name, each in log.progress.items() if name in files}

    def _collected_elsewhere(self, log: CollectedLog, writers: dict[str, str]) -> dict[str, Progress]:
        """The files that came further under another name of the device. What came then must not count twice."""
        furthest: dict[str, Progress] = {}
        for name, writer in writers.items():
            for holder in filter(None, map(self._existing, self._holders.get(writer, set()) - {log.folder.name})):
                other = holder.progress.get(name)
                best = furthest.get(name) or log.progress.get(name)
                if other and other.writer == writer and (not best or _order(other) > _order(best)):
                    furthest[name] = other
        return furthest

    def _take_batch(self, identity: Identity, batch: Line) -> dict[str, Position] | None:
        name = batch["file"]
        if not is_file_name(name):
            raise ValueError("that is no file of an event log")
        log = self._existing(identity.folder_name)
        if not (log and log.is_described):
            return None  # With no answer, the device makes a new offer.
        position = log.progress[name].position if name in log.progress else Position()
        if Position.from_json(batch["start"]) == position:
            position = Position.from_json(batch["end"])
            log.append(name, str(batch["writer"]), batch["events"], position)
            self._holders[log.progress[name].writer].add(log.folder.name)
        return {name: position}


def _order(progress: Progress) -> tuple[float, int]:
    return progress.position.moment, progress.position.offset


def _warn(note: str) -> None:
    _print_once(note, time.monotonic() // REPEAT_SECONDS)


@lru_cache(1024)
def _print_once(note: str, _period: float) -> None:
    print_note(note)
