"""The part of ROS4HRI (REP-155) that needs no picture or sound, spoken in DDS with no ROS installed."""

import json
import math
import time

from cyclonedds.core import DDSException
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.topic import Topic

from edge_emotion.clients.relay import print_note
from edge_emotion.clients.ros2.discovery import Discovery
from edge_emotion.clients.ros2.messages import (
    TYPE_HASHES,
    Bool,
    Expression,
    Header,
    IdsList,
    Region,
    String,
    Time,
    Vector3,
    Vector3Stamped,
)
from edge_emotion.clients.state import DaemonState, Line
from edge_emotion.errors import ServiceError

NAMES = {"surprise": "surprised", "disgust": "disgusted", "fear": "scared"}
"""Where ROS4HRI's names differ from ours."""
EVENTS_TOPIC = "/edge_emotion/events"
"""One topic for everyone's events, as JSON. On a topic of one person's, the first would be missed during discovery."""
EVENT_TYPES = ("attention", "engagement", "gesture", "sound", "utterance", "mood", "visit")
REPEAT_SECONDS = 1.0
"""With no readings, the empty lists are repeated, for a subscriber who missed them."""
_TYPES: dict[str, type[IdlStruct]] = {
    "tracked": IdsList,
    "roi": Region,
    "expression": Expression,
    "head_rpy": Vector3Stamped,
    "is_facing": Bool,
    "is_speaking": Bool,
    "is_upset": Bool,
    "events": String,
}
"""By the last part of a topic's name."""
_POLICIES = (
    # ROS's default, which every subscriber that is not latched accepts. With the last few kept, a write never waits.
    Policy.Reliability.Reliable(max_blocking_time=0),
    Policy.History.KeepLast(10),
    Policy.Durability.Volatile,
    Policy.DataRepresentation(use_cdrv0_representation=True),
)


def messages_of(daemon_state: DaemonState, header: Header) -> dict[str, IdlStruct | None]:
    """The messages for the present state, by topic. None keeps a topic open with nothing to send, as for no label."""
    faces = {name: person for name, person in daemon_state.people.items() if person["box"]}
    voices = {name: person for name, person in daemon_state.people.items() if person.get("voice") or person["speaking"]}
    messages: dict[str, IdlStruct | None] = {
        "/humans/faces/tracked": IdsList(header, list(faces)),
        "/humans/voices/tracked": IdsList(header, list(voices)),
    }
    for name, person in faces.items():
        x, y, width, height = person["box"]
        left, top, right, bottom = (min(max(each, 0.0), 1.0) for each in (x, y, x + width, y + height))
        messages[f"/humans/faces/{name}/roi"] = Region(header, left, top, right, bottom, float(bool(person["face"])))
        messages[f"/humans/faces/{name}/expression"] = _expression(person, header)
        messages[f"/humans/faces/{name}/head_rpy"] = _head_rpy(person, header)
        messages[f"/humans/faces/{name}/is_facing"] = Bool(bool(person.get("facing")))
        messages[f"/humans/faces/{name}/is_upset"] = Bool(name in daemon_state.upset)
    for name, person in voices.items():
        messages[f"/humans/voices/{name}/is_upset"] = Bool(name in daemon_state.upset)
        messages[f"/humans/voices/{name}/is_speaking"] = Bool(person["speaking"])
        messages[f"/humans/voices/{name}/expression"] = _expression(person, header)
    if daemon_state.state != "lost" and not daemon_state.aggregating:
        messages[EVENTS_TOPIC] = None
    return messages


def _head_rpy(person: Line, header: Header) -> Vector3Stamped | None:
    """Roll, pitch and yaw in radians. ROS's axes (x out of the face, z up) make a lowered chin a positive pitch."""
    head = person.get("head")
    if not head:
        return None
    angles = (head["roll"], -head["pitch"], head["yaw"])
    return Vector3Stamped(header, Vector3(*map(math.radians, angles)))


def _expression(person: Line, header: Header) -> Expression | None:
    label: str = person["label"]
    if not label:
        return None
    return Expression(header, NAMES.get(label, label), person["valence"], person["arousal"], person["confidence"])


class Ros2Bridge:
    """Publishes the people of each reading, and their events."""

    def __init__(self, daemon_state: DaemonState, domain: int, discovery: Discovery, frame_id: str) -> None:
        self._daemon_state = daemon_state
        self._frame_id = frame_id
        self._writers: dict[str, DataWriter[IdlStruct]] = {}
        self._written = 0.0
        for note in discovery.notes:
            print_note(note)
        try:
            self._domain = Domain(domain, discovery.dds_config())
            self._participant = DomainParticipant(domain)
        except (DDSException, UnicodeError):
            raise ServiceError(
                f"DDS domain {domain} cannot be joined. Check the network, ROS_STATIC_PEERS and CYCLONEDDS_URI,"
                " or leave out --network."
            ) from None
        print_note(f"Publishing in ROS domain {domain}, to {discovery.audience}.")
        if discovery.range == "LOCALHOST" and not discovery.peers:
            print_note(
                "A node on Cyclone DDS hears it only with ROS_LOCALHOST_ONLY=1, or with lo among its interfaces."
            )

    def send(self, line: Line) -> None:
        if line["type"] == "reading" or line.get("source") in ("daemon", "stream"):
            self._write()
        elif line["type"] in EVENT_TYPES and EVENTS_TOPIC in self._writers:
            self._writers[EVENTS_TOPIC].write(String(json.dumps(line)))
        if line.get("source") == "daemon" and line["state"] == "ok" and self._daemon_state.aggregating:
            print_note("The daemon is in privacy mode aggregate, so the lists of faces and voices stay empty.")

    def tick(self) -> None:
        if not self._daemon_state.people and time.monotonic() - self._written > REPEAT_SECONDS:
            self._write()

    def _write(self) -> None:
        seen = time.time_ns() - round(1e6 * self._daemon_state.reading.get("latency_ms", 0))
        messages = messages_of(self._daemon_state, Header(Time(*divmod(seen, 10**9)), self._frame_id))
        # A writer that nothing refers to is deleted, with its topic, so those of past visitors do not pile up.
        self._writers = {topic: writer for topic, writer in self._writers.items() if topic in messages}
        for topic, message in messages.items():
            if topic not in self._writers:
                self._writers[topic] = self._writer(topic)
            if message is not None:
                self._writers[topic].write(message)
        self._written = time.monotonic()

    def _writer(self, topic: str) -> DataWriter[IdlStruct]:
        kind = _TYPES[topic.rsplit("/", 1)[1]]
        qos = Qos(*_POLICIES, Policy.Userdata(f"typehash={TYPE_HASHES[kind]};".encode()))
        return DataWriter(self._participant, Topic(self._participant, f"rt{topic}", kind), qos)

    def close(self) -> None:
        self._writers = {}
        del self._participant, self._domain
