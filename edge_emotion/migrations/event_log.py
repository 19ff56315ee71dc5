"""Event logs of earlier releases, given to the reader as today's.

Release 0.1.0 wrote no `visit` events and no `uptime` statuses. Up to 0.2.0, the lines of a demo were not marked, and
a log's folder remembered nothing of the settings that it was kept with.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edge_emotion.events import LABELS

Line = tuple[dict[str, Any], float]
"""An event, and the Unix time at which it was logged."""

LEAVE_SECONDS = 2.0
"""The default wait before a `leave`. The log does not say what was set."""
MAX_PRESENT = 64
"""Far more than are ever followed at once. It bounds memory if `leave` lines are missing."""
DOUBT_SECONDS = 300.0
"""A daemon that writes `visit` events logs an `uptime` status more often than this."""
DAY = 86_400

_LABEL_INDEX: dict[str | None, int | None] = {None: None, **{label: index for index, label in enumerate(LABELS)}}


class RunUpgrade:
    """Turns the lines of one run of the daemon into today's. A line that is today's already passes unchanged."""

    def __init__(self) -> None:
        self.writes_visits = False
        """Whether this run is known to write `visit` events. Until then, its `enter` and `leave` lines are needed."""
        self._writes_uptime = False
        self._present: dict[str, _Stay] = {}
        self._rebuilt: list[Line] = []
        """Visits that are held back for a while, and dropped if the run proves to write its own."""
        self._camera: str | None = None
        self._paused = False
        self._face_seen = False

    def upgrade(self, event: dict[str, Any], moment: float) -> list[Line]:
        """The lines that stand for this one. Rebuilt visits come late, each with its own time."""
        overdue = self._rebuilt and event["time"] > self._rebuilt[0][0]["time"] + DOUBT_SECONDS
        lines = self.flush() if overdue else []
        if event["type"] == "visit":
            self._stop_rebuilding()
            return [*lines, (self._with_counted(event), moment)]
        if event["type"] == "status":
            return [*lines, (self._as_uptime(event), moment)]
        if not self.writes_visits:
            self._follow_person(event, moment)
        return [*lines, (event, moment)]

    def flush(self) -> list[Line]:
        """The rebuilt visits that are still held back."""
        rebuilt = self._rebuilt
        self._rebuilt = []
        return rebuilt

    def _stop_rebuilding(self) -> None:
        self.writes_visits = True
        self._rebuilt.clear()

    def _with_counted(self, visit: dict[str, Any]) -> dict[str, Any]:
        if "counted" in visit:
            return visit
        camera_works = self._camera == "ok" if self._camera else self._face_seen
        self._face_seen = self._face_seen or visit["seen"]
        return {**visit, "counted": visit["seen"] or not camera_works}

    def _as_uptime(self, status: dict[str, Any]) -> dict[str, Any]:
        """In a run with no `uptime` statuses, those of the camera and the stream tell the same."""
        source = status["source"]
        if source == "uptime":
            self._writes_uptime = True
            self._stop_rebuilding()
        elif source == "camera":
            self._camera = status["state"]
        elif source == "stream":
            self._paused = status["state"] == "paused"
        if self._writes_uptime or source not in ("camera", "stream"):
            return status
        working = "ok" if self._camera in (None, "ok") else "blind"
        return {**status, "source": "uptime", "state": "paused" if self._paused else working}

    def _follow_person(self, event: dict[str, Any], moment: float) -> None:
        kind = event["type"]
        time = event["time"]
        if kind == "enter":
            if len(self._present) >= MAX_PRESENT:
                del self._present[next(iter(self._present))]
            self._present[event["id"]] = _Stay(moment, time, _LABEL_INDEX[event["label"]], time, [0.0] * len(LABELS))
        elif kind == "change" and (stay := self._present.get(event["id"])):
            label = _LABEL_INDEX[event["label"]]
            stay.end_label(time)
            stay.label = label
        elif kind == "leave" and (stay := self._present.pop(event["id"], None)):
            self._rebuilt.append(stay.visit(event["id"], time))


@dataclass(slots=True)
class _Stay:
    """One person between their `enter` and their `leave`. `arrived` is Unix time."""

    arrived: float
    entered: float
    label: int | None
    label_since: float
    label_seconds: list[float]

    def end_label(self, time: float) -> None:
        if self.label is not None:
            self.label_seconds[self.label] += max(time - self.label_since, 0.0)
        self.label_since = time

    def visit(self, id: str, left: float) -> Line:
        end = max(left - LEAVE_SECONDS, self.entered)
        self.end_label(max(end, self.label_since + 0.1))  # A label that was shown counts, however briefly.
        labelled = sum(self.label_seconds)
        shares = None
        if labelled:
            shares = {label: part / labelled for label, part in zip(LABELS, self.label_seconds, strict=True)}
        time = max(left, self.entered)
        event = {
            "type": "visit",
            "time": time,
            "id": id,
            "start": self.entered,
            "seconds": round(end - self.entered, 2),
            "shares": shares,
            "first_valence": None,
            "last_valence": None,
            "counted": True,
            "rebuilt": True,
        }
        return event, self.arrived + time - self.entered


def is_unmarked_demo(head: Sequence[Mapping[str, Any]], follows_one: bool) -> bool:
    """Whether a file with these first events is of a demo. Only the first file of such a run says so."""
    if any(event.get("source") == "input" and event.get("state") == "synthetic" for event in head):
        return True
    begins_run = any(event.get("source") == "privacy" and event["time"] == 0 for event in head)
    return follows_one and not begins_run


def latest_min_visitors(heads: Iterable[Sequence[Mapping[str, Any]]]) -> int | None:
    """`min_visitors` if the latest run was in aggregate mode, from each file's first events, the newest file first."""
    for head in heads:
        for event in head:
            if event.get("source") == "privacy":
                found = re.search(r"of at least (\d{1,9}) visitors", str(event.get("message")))
                return int(found[1]) if found else None
    return None


def limits_in_evidence(starts: Sequence[float], megabytes: float, defaults: Mapping[str, float]) -> dict[str, float]:
    """The limits of a folder that does not remember them, from when its files began and from their size.

    A log that holds more than the defaults allow was kept with a higher limit. How much higher is not known, so it
    gets room for all that it holds, and for the default on top.
    """
    limits = {}
    if len({start // DAY for start in starts}) > defaults["log_days"] + 2:
        limits["log_days"] = math.ceil((max(starts) - min(starts)) / DAY) + defaults["log_days"]
    if megabytes > defaults["log_megabytes"]:
        limits["log_megabytes"] = math.ceil(megabytes) + defaults["log_megabytes"]
    return limits
