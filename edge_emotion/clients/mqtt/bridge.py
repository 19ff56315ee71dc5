"""Publishes the daemon's events and state on MQTT topics."""

import json
import math
import time

from edge_emotion.clients.mqtt import home_assistant
from edge_emotion.clients.mqtt.broker import Broker
from edge_emotion.clients.state import DEVICES, DaemonState, Line
from edge_emotion.events import SCHEMA

NUMBERS_SECONDS = 1.0
"""Numbers change with each reading, and Home Assistant stores every change."""
_NUMBERS = ("confidence", "valence", "arousal", "head")


def state_of(daemon_state: DaemonState) -> Line:
    """The payload of the `state` topic. Of several people, it describes the one with the largest face."""
    state = {
        "schema": SCHEMA,
        "type": "state",
        "state": daemon_state.state,
        "privacy": daemon_state.daemon.get("privacy"),
    }
    state |= {device: daemon_state.sources.get(device) for device in DEVICES}
    if daemon_state.aggregating:
        names = ("visitors", "shares", "median_seconds", "happier_share")
        return state | {name: daemon_state.aggregate.get(name) for name in names}
    nearest = max(daemon_state.present, key=_face_area, default={})
    state["present"] = len(daemon_state.present) if daemon_state.watching else None
    state["upset"] = len(daemon_state.upset) if daemon_state.watching else None
    return state | {name: nearest.get(name) for name in ("label", "facing", *_NUMBERS)}


def _face_area(person: Line) -> float:
    return math.prod(person["box"][2:]) if person["box"] else 0


class MqttBridge:
    """Sends each event on the topic of its type, the `state` topic, and the description for Home Assistant."""

    def __init__(
        self, daemon_state: DaemonState, broker: Broker, name: str, discovery_prefix: str | None, readings: bool
    ) -> None:
        self._daemon_state = daemon_state
        self._broker = broker
        self._name = name
        self._readings = readings
        self._root = f"edge-emotion/{name}"
        self._prefix = discovery_prefix
        self._state = Line()
        self._state_time = -math.inf
        broker.start(f"{self._root}/availability", discovery_prefix and f"{discovery_prefix}/status")

    def send(self, line: Line) -> None:
        if line["type"] == "aggregate":
            self._broker.deliver(f"{self._root}/aggregate", json.dumps(line))
        elif line["type"] != "reading" or self._readings:
            self._broker.publish(f"{self._root}/{line['type']}", json.dumps(line))
        if line.get("source") == "daemon" and line["state"] == "ok":
            self._announce()
        self._broker.set_available(self._daemon_state.state != "lost")
        if line["type"] != "enter":  # The reading that follows it knows where the person is.
            self._send_state()

    def tick(self) -> None:
        self._broker.flush()
        if self._broker.has_new_listener():
            self._announce()
        self._send_state()

    def _announce(self) -> None:
        if self._prefix and self._daemon_state.daemon:
            config = home_assistant.device(self._name, self._root, self._daemon_state.aggregating)
            self._broker.publish(f"{self._prefix}/device/edge-emotion-{self._name}/config", json.dumps(config), True)
        self._state = {}

    def _send_state(self) -> None:
        state = state_of(self._daemon_state)
        age = time.monotonic() - self._state_time
        changed = {name for name in state if name not in self._state or state[name] != self._state[name]}
        if changed - set(_NUMBERS) or age > (NUMBERS_SECONDS if changed else home_assistant.REPEAT_SECONDS):
            self._state = state
            self._state_time = time.monotonic()
            self._broker.publish(f"{self._root}/state", json.dumps(state))

    def close(self) -> None:
        self._broker.close()
