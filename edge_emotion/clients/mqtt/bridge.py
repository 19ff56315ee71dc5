"""The MQTT topics. docs/bridges.md describes them."""

import json
import math
import time

from edge_emotion.clients.mqtt import home_assistant
from edge_emotion.clients.mqtt.broker import Broker
from edge_emotion.clients.state import DaemonState, Line
from edge_emotion.events import SCHEMA

NUMBERS_SECONDS = 1.0
"""Numbers change with each reading, and Home Assistant stores every change."""
_NUMBERS = ("confidence", "valence", "arousal")


def state_of(daemon_state: DaemonState) -> Line:
    """All at a glance, and flat. Of several people, it describes the nearest."""
    state = {
        "schema": SCHEMA,
        "type": "state",
        "state": daemon_state.state,
        "privacy": daemon_state.daemon.get("privacy"),
    }
    state |= {device: daemon_state.sources.get(device) for device in ("camera", "microphone")}
    if daemon_state.aggregating:
        return state | {name: daemon_state.aggregate.get(name) for name in ("visitors", "shares")}
    nearest = max(
        daemon_state.people.values(), key=lambda each: math.prod(each["box"][2:]) if each["box"] else 0, default={}
    )
    present = len(daemon_state.people) if daemon_state.state == "running" else None
    return state | {"present": present} | {name: nearest.get(name) for name in ("label", *_NUMBERS)}


class MqttBridge:
    def __init__(
        self, daemon_state: DaemonState, broker: Broker, name: str, discovery_prefix: str | None, readings: bool
    ) -> None:
        self._daemon_state, self._broker, self._name, self._readings = daemon_state, broker, name, readings
        self._root, self._prefix = f"edge-emotion/{name}", discovery_prefix
        self._state, self._state_time = Line(), -math.inf
        broker.start(f"{self._root}/availability", discovery_prefix and f"{discovery_prefix}/status")

    def send(self, line: Line) -> None:
        if line["type"] == "aggregate":
            self._broker.deliver(f"{self._root}/aggregate", json.dumps(line))
        elif line["type"] != "reading" or self._readings:
            self._broker.publish(f"{self._root}/{line['type']}", json.dumps(line))
        if line.get("source") == "daemon" and line["state"] == "ok":
            self._announce()
        if line["type"] != "enter":  # The reading that follows it knows where the person is.
            self._send_state()

    def tick(self) -> None:
        if self._broker.has_new_listener():
            self._announce()
        self._send_state()

    def _announce(self) -> None:
        if self._prefix and self._daemon_state.daemon:
            config = home_assistant.device(self._name, self._root, self._daemon_state.aggregating)
            self._broker.publish(f"{self._prefix}/device/edge-emotion-{self._name}/config", json.dumps(config), True)
        self._state = {}

    def _send_state(self) -> None:
        state, age = state_of(self._daemon_state), time.monotonic() - self._state_time
        changed = {name for name in state if name not in self._state or state[name] != self._state[name]}
        if changed - set(_NUMBERS) or age > (NUMBERS_SECONDS if changed else home_assistant.REPEAT_SECONDS):
            self._state, self._state_time = state, time.monotonic()
            self._broker.publish(f"{self._root}/state", json.dumps(state))

    def close(self) -> None:
        self._broker.close()
