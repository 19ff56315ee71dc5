"""What the daemon has told so far, and which of its lines a bridge may pass on."""

from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LOOP_SOURCES, Leave

Line = dict[str, Any]
_CHANNEL = ("label", "scores", "weight")
_PERSON = ("id", "label", "reason", "confidence", "scores", "valence", "arousal", "box", "speaking", "conflict")
_WORDLESS = {
    "reading": ("latency_ms", "people", "frame_rate", "level_db", "dropped"),
    "enter": ("id", "label"),
    "change": ("id", "label", "previous"),
    "leave": ("id",),
    "status": ("source", "state", "message", "dropped", "privacy", "paused", "version", "started"),
    "aggregate": ("start", "visitors", "shares", "reason"),
}
"""A list of what may go, not of what may not: any field or type that a later daemon adds might quote someone."""


def _only(values: Line, names: tuple[str, ...]) -> Line:
    return {name: values[name] for name in names if name in values}


def _wordless(line: Line) -> Line:
    kept = _only(line, ("schema", "type", "time", *_WORDLESS[line["type"]]))
    if "people" in kept:
        kept["people"] = [
            _only(person, _PERSON) | {name: person[name] and _only(person[name], _CHANNEL) for name in CHANNELS}
            for person in line["people"]
        ]
    return kept


class DaemonState:
    def __init__(self, transcripts: bool = False) -> None:
        self._transcripts = transcripts
        self.state = "lost"
        """Of the daemon: running, paused or lost."""
        self.daemon: Line = {}
        """The latest `daemon` status that was ok."""
        self.sources: dict[str, str] = {}
        self.people: dict[str, Line] = {}
        self.reading: Line = {}
        self.aggregate: Line = {}

    @property
    def aggregating(self) -> bool:
        return self.daemon.get("privacy") == "aggregate"

    def take(self, line: Line) -> list[Line]:
        """The lines to pass on: this one if it may go, after a `leave` for each person whose own will not come."""
        kind = line["type"]
        if (self.aggregating and kind not in ("status", "aggregate")) or not (self._transcripts or kind in _WORDLESS):
            return []
        line, before = line if self._transcripts else _wordless(line), set(self.people)
        if kind == "reading":
            self.reading, self.people = line, {person["id"]: person for person in line["people"]}
        elif kind == "enter":
            self.people[line["id"]] = {**dict.fromkeys(_PERSON), "id": line["id"], "label": line["label"]}
        elif kind == "leave":
            before.discard(line["id"])
            self.people.pop(line["id"], None)
        elif kind == "aggregate":
            self.aggregate = line
        elif kind == "status":
            self._note(line)
        return [*(Leave(line["time"], gone).to_dict() for gone in sorted(before - set(self.people))), line]

    def _note(self, status: Line) -> None:
        source, state = status["source"], status["state"]
        if source == "daemon":
            self.sources, self.aggregate, self.state = {}, {}, "lost"
            if state == "ok":
                self.daemon, self.state = status, "paused" if status["paused"] else "running"
        elif source == "stream":
            self.state = "paused" if state == "paused" else "running"
        elif source != "client":
            self.sources[source] = state
        if self.state != "running":
            self.people, self.reading = {}, {}
            self.sources = {name: state for name, state in self.sources.items() if name not in LOOP_SOURCES}
