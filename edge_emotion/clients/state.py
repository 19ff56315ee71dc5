"""The daemon's state as its clients know it, and which of its lines a client may pass on."""

from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LOOP_SOURCES, WORKING_STATES, Leave

Line = dict[str, Any]
"""One event of the daemon, as JSON gives it."""

DEVICES = ("camera", "microphone")

_CHANNEL_FIELDS = ("label", "scores", "weight")
_PERSON_FIELDS = (
    *("id", "label", "reason", "confidence", "scores", "valence", "arousal"),
    *("box", "speaking", "conflict", "head", "facing", "upset", "engaged", "scenery"),
)
_WORDLESS_FIELDS = {
    "reading": ("latency_ms", "people", "frame_rate", "level_db", "dropped"),
    "enter": ("id", "label"),
    "change": ("id", "label", "previous"),
    "leave": ("id",),
    "attention": ("id", "facing"),
    "gesture": ("id", "name"),
    "sound": ("id", "name"),
    "mood": ("id", "state", "channels"),
    "engagement": ("id", "state"),
    "utterance": ("id", "start", "end", "label", "reason", "scores", "valence", "arousal", "addressed"),
    "reply": ("id", "tone", "reason", "topic", "writer"),
    "visit": (
        *("id", "start", "seconds", "seen", "counted", "interrupted", "continues"),
        *("facing_seconds", "shares", "first_valence", "last_valence"),
    ),
    "status": ("source", "state", "message", "dropped", "privacy", "paused", "version", "started"),
    "aggregate": (
        *("start", "visitors", "shares", "reason"),
        *("median_seconds", "happier_share", "paused_seconds", "blind_seconds"),
    ),
}
"""The fields that cannot quote anyone, by event type. All else is held back, as a later daemon may add one that can."""


def _only(values: Line, names: tuple[str, ...]) -> Line:
    return {name: values[name] for name in names if name in values}


def wordless(line: Line) -> Line | None:
    """Only the fields that cannot quote anyone, or None for an event that has no such."""
    if line["type"] not in _WORDLESS_FIELDS:
        return None
    kept = _only(line, ("schema", "type", "time", *_WORDLESS_FIELDS[line["type"]]))
    if "people" in kept:
        kept["people"] = [_wordless_person(person) for person in line["people"]]
    if line["type"] == "utterance":
        kept |= _wordless_channels(line)
    return kept


def _wordless_person(person: Line) -> Line:
    return _only(person, _PERSON_FIELDS) | _wordless_channels(person)


def _wordless_channels(result: Line) -> Line:
    return {name: result.get(name) and _only(result[name], _CHANNEL_FIELDS) for name in CHANNELS}


class DaemonState:
    """What is so now, built from the lines of a `Subscription`. The dashboard and every bridge use this one model."""

    def __init__(self, transcripts: bool = False) -> None:
        """Without `transcripts`, nothing that may quote a person is kept or passed on."""
        self._transcripts = transcripts
        self.state = "lost"
        """running, paused or lost."""
        self.daemon: Line = {}
        """The latest `daemon` status that was ok, with the privacy mode and the version."""
        self.setup: Line = {}
        """Which devices and features are turned on, and where the log is. It is empty until a daemon has told."""
        self.answering = True
        """False while a connected daemon seems to hang."""
        self.statuses: dict[str, Line] = {}
        """By source, the latest status that still holds."""
        self.people: dict[str, Line] = {}
        self.reading: Line = {}
        self.aggregate: Line = {}

    @property
    def aggregating(self) -> bool:
        return self.daemon.get("privacy") == "aggregate"

    @property
    def present(self) -> list[Line]:
        """The people, without the faces that are taken for scenery."""
        return [person for person in self.people.values() if not person.get("scenery")]

    @property
    def upset(self) -> set[str]:
        """The ids of the people present who are upset."""
        return {name for name, person in self.people.items() if person.get("upset")}

    @property
    def sources(self) -> dict[str, str]:
        """The state of each device or part of the daemon."""
        return {name: each["state"] for name, each in self.statuses.items() if name not in ("daemon", "stream")}

    @property
    def dead_devices(self) -> list[str]:
        return [
            name for name in DEVICES if name in self.statuses and self.statuses[name]["state"] not in WORKING_STATES
        ]

    @property
    def blind(self) -> bool:
        """Whether every device that is turned on is dead, so that an empty reading does not mean an empty room."""
        dead = self.dead_devices
        return bool(dead) and all(name in dead or not self.setup.get(name, True) for name in DEVICES)

    @property
    def watching(self) -> bool:
        """Whether anyone who is there could be seen or heard."""
        return self.state == "running" and not self.blind

    @property
    def device(self) -> Line:
        """Its `name`, `site`, `timezone`, `release` and `fingerprint`. It is empty until a daemon has told."""
        return self.setup.get("device") or {}

    def note_link(self, setup: Line, answering: bool) -> None:
        """Take what a `Subscription` knows beside its lines."""
        self.setup = setup
        self.answering = answering
        for name in DEVICES:
            if not setup.get(name, True):
                self.statuses.pop(name, None)

    def take(self, line: Line) -> list[Line]:
        """Update the state, and return the lines to pass on.

        They are a `leave` for each person whose own will never come, and then this line, if it may go.
        """
        kind = line["type"]
        if self.aggregating and kind not in ("status", "aggregate"):
            return []
        if not self._transcripts:
            if not (kept := wordless(line)):
                return []
            line = kept
        before = set(self.people)
        if kind == "reading":
            self.reading = line
            self.people = {person["id"]: person for person in line["people"]}
        elif kind == "enter":
            self.people[line["id"]] = {**dict.fromkeys(_PERSON_FIELDS), "id": line["id"], "label": line["label"]}
        elif kind == "leave":
            before.discard(line["id"])
            self.people.pop(line["id"], None)
        elif kind == "aggregate":
            self.aggregate = line
        elif kind == "status" and line["source"] != "client":
            self._take_status(line)
        leaves = [Leave(line["time"], gone).to_dict() for gone in sorted(before - set(self.people))]
        return [*leaves, line]

    def _take_status(self, status: Line) -> None:
        source = status["source"]
        if source == "daemon":
            self.statuses = {}
            self.aggregate = {}
            self.state = "lost"
            if status["state"] == "ok":
                self.daemon = status
                self.state = "paused" if status["paused"] else "running"
        elif source == "stream":
            self.state = "paused" if status["state"] == "paused" else "running"
        self.statuses[source] = status
        if source == "daemon" or self.state != "running":
            self.people = {}
            self.reading = {}
            self.statuses = {name: each for name, each in self.statuses.items() if name not in LOOP_SOURCES}
