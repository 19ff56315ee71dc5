"""Publishes the daemon's events and state on MQTT topics."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone

from edge_emotion.clients.fleet.protocol import Identity
from edge_emotion.clients.fleet.sender import LogSender
from edge_emotion.clients.mqtt import home_assistant
from edge_emotion.clients.mqtt.broker import Broker
from edge_emotion.clients.state import DEVICES, DaemonState, Line
from edge_emotion.events import SCHEMA
from edge_emotion.reports.device import host_name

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


@dataclass(frozen=True)
class Options:
    """What the bridge was told. `name`, `site` and `log_dir` take the place of the daemon's."""

    name: str | None
    site: str | None
    log_dir: str | None
    discovery_prefix: str | None
    readings: bool
    transcripts: bool
    log: bool


class MqttBridge:
    """Keeps a connection under the device's name. It makes a new one when the daemon tells of another name."""

    def __init__(self, daemon_state: DaemonState, open_broker: Callable[[str], Broker], options: Options) -> None:
        self._daemon_state = daemon_state
        self._open_broker = open_broker
        self._options = options
        self._host_name = host_name()
        self._publisher: _Publisher | None = None

    def send(self, line: Line) -> None:
        self._current().send(line)

    def tick(self) -> None:
        if self._publisher:  # The first line comes at once, and with it the name, if there is a daemon.
            self._current().tick()

    def close(self) -> None:
        if self._publisher:
            self._publisher.close()

    def _current(self) -> "_Publisher":
        device = self._daemon_state.device
        name = self._options.name or device.get("name") or self._host_name
        identity = Identity(name, self._options.site or device.get("site"))
        if self._publisher and self._publisher.identity != identity:
            self._publisher.close(for_good=True)
            self._publisher = None
        if not self._publisher:
            self._publisher = _Publisher(
                self._daemon_state, self._open_broker(identity.folder_name), identity, self._options
            )
        return self._publisher


class _Publisher:
    """Sends each event on the topic of its type, the `state` topic, the description for Home Assistant, and the log."""

    def __init__(self, daemon_state: DaemonState, broker: Broker, identity: Identity, options: Options) -> None:
        self._daemon_state = daemon_state
        self._broker = broker
        self.identity = identity
        self._options = options
        self._root = f"edge-emotion/{identity}"
        prefix = options.discovery_prefix
        self._config_topic = prefix and f"{prefix}/device/{home_assistant.device_id(identity)}/config"
        self._has_sent_config = False
        self._log = LogSender(identity, broker.publish, options.readings, options.transcripts)
        self._state = Line()
        self._state_time = -math.inf
        broker.start(
            f"{self._root}/availability", prefix and f"{prefix}/status", self._log.topics if options.log else ()
        )

    def send(self, line: Line) -> None:
        if line["type"] == "aggregate":
            self._broker.deliver(f"{self._root}/aggregate", _payload(line))
        elif line["type"] != "reading" or self._options.readings:
            self._broker.publish(f"{self._root}/{line['type']}", _payload(line))
        if line.get("source") == "daemon" and line["state"] == "ok":
            self._announce()
        if line["type"] != "enter":  # The reading that follows it knows where the person is.
            self._send_state()

    def tick(self) -> None:
        self._broker.flush()
        if self._broker.has_new_listener():
            self._announce()
            self._log.start_over()
        self._send_state()
        for topic, payload in self._broker.received():
            self._log.take(topic, payload)
        log_dir = self._options.log_dir or self._daemon_state.setup.get("log_dir")
        if log_dir or self._daemon_state.daemon:
            self._log.tick(time.monotonic(), log_dir, self._daemon_state.aggregating)

    def _announce(self) -> None:
        if self._config_topic and self._daemon_state.daemon:
            config = home_assistant.device(self.identity, self._root, self._daemon_state.aggregating)
            self._broker.publish(self._config_topic, json.dumps(config), retain=True)
            self._has_sent_config = True
        self._state = {}

    def _send_state(self) -> None:
        self._broker.set_available(self._daemon_state.state != "lost")
        state = state_of(self._daemon_state)
        if device := self._daemon_state.device:
            state["device"] = device | self.identity._asdict()
        age = time.monotonic() - self._state_time
        changed = {name for name in state if name not in self._state or state[name] != self._state[name]}
        if changed - set(_NUMBERS) or age > (NUMBERS_SECONDS if changed else home_assistant.REPEAT_SECONDS):
            self._state = state
            self._state_time = time.monotonic()
            self._broker.publish(f"{self._root}/state", _payload(state))

    def close(self, for_good: bool = False) -> None:
        """`for_good` leaves nothing retained under this name."""
        if for_good and self._config_topic and self._has_sent_config:
            self._broker.publish(self._config_topic, "", retain=True)
        self._broker.close(for_good)


def _payload(line: Line) -> str:
    return json.dumps({**line, "at": datetime.now(timezone.utc).isoformat(timespec="milliseconds")})
