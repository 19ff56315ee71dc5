"""The daemon's health and use as Prometheus metrics. None is about one person, or about any expression."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from edge_emotion.clients.address import Address
from edge_emotion.clients.relay import print_note
from edge_emotion.clients.state import DaemonState, Line
from edge_emotion.errors import ServiceError

LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0)
DEVICE_LABELS = ("name", "site", "release", "fingerprint")
VISIT_BUCKETS = (5, 10, 30, 60, 120, 300, 600, 1800)


def _gauge(name: str, text: str, value: float | None) -> Iterator[Metric]:
    """What is not known is left out, as a zero would be taken for a measurement."""
    if value is not None:
        yield GaugeMetricFamily(f"edge_emotion_{name}", text, value)


class Metrics:
    """A collector that is fed the daemon's lines. `collect` may run on another thread than `take`."""

    def __init__(self, daemon_state: DaemonState) -> None:
        self._daemon_state = daemon_state
        self._dropped = 0
        self._events = Counter("edge_emotion_events", "Events from the daemon.", ["type"], registry=None)
        self._connections = Counter("edge_emotion_daemon_connections", "Times that it was reached.", registry=None)
        self._missed = Counter("edge_emotion_bridge_missed_events", "Events that we were too slow for.", registry=None)
        self._latency = Histogram(
            "edge_emotion_latency_seconds",
            "From a frame or sound to its reading.",
            buckets=LATENCY_BUCKETS,
            registry=None,
        )
        self._gestures = Counter("edge_emotion_gestures", "Nods and shakes of the head.", ["name"], registry=None)
        self._visits = Histogram(
            "edge_emotion_visit_seconds", "How long visitors stayed.", ["seen"], buckets=VISIT_BUCKETS, registry=None
        )
        self._now = list(self._present())

    def take(self, line: Line) -> None:
        source = line.get("source")
        if source == "daemon":
            self._connections.inc(line["state"] == "ok")
            self._dropped = 0
            if self._daemon_state.aggregating:
                self._events.clear()
                self._gestures.clear()
                self._visits.clear()
        elif source == "client":
            self._missed.inc(line["dropped"])
        else:
            self._events.labels(line["type"]).inc()
        if line["type"] == "reading":
            self._latency.observe(line["latency_ms"] / 1000)
        elif line["type"] == "gesture":
            self._gestures.labels(line["name"]).inc()
        elif line["type"] == "visit" and line["counted"]:
            self._visits.labels(str(line["seen"]).lower()).observe(line["seconds"])
        if line["type"] == "reading" or source == "scheduler":
            self._dropped = line["dropped"]
        self._now = list(self._present())

    def collect(self) -> Iterator[Metric]:
        yield from self._now
        yield from _gauge("clock_time_seconds", "The device's clock, in Unix time.", time.time())
        if device := self._daemon_state.device:  # It stays when the daemon is lost, so that an alert can name it.
            info = GaugeMetricFamily("edge_emotion_device_info", "Which device this is.", labels=DEVICE_LABELS)
            info.add_metric([device[label] or "" for label in DEVICE_LABELS], 1)
            yield info
        for each in (self._events, self._latency, self._connections, self._missed, self._gestures, self._visits):
            yield from each.collect()

    def _present(self) -> Iterator[Metric]:
        daemon_state = self._daemon_state
        reading = daemon_state.reading
        yield from _gauge("daemon_up", "1 while the daemon answers.", daemon_state.state != "lost")
        if daemon_state.state == "lost":
            return
        info = GaugeMetricFamily("edge_emotion_daemon_info", "Its mode and release.", labels=["privacy", "version"])
        info.add_metric([daemon_state.daemon["privacy"], daemon_state.daemon["version"]], 1)
        yield info
        yield from _gauge("daemon_start_time_seconds", "When it started, in Unix time.", daemon_state.daemon["started"])
        yield from _gauge("paused", "1 while it is paused.", daemon_state.state == "paused")
        yield from _gauge("frames_per_second", "The rate of the frames taken.", reading.get("frame_rate"))
        yield from _gauge("sound_level_dbfs", "The microphone's level.", reading.get("level_db"))
        if reading and daemon_state.watching:
            people = daemon_state.present
            facing = [person for person in people if person.get("facing")]
            yield from _gauge("people", "How many are in view or heard.", len(people))
            yield from _gauge("people_facing", "How many face the device.", len(facing))
        yield CounterMetricFamily(
            "edge_emotion_dropped", "Frames and readings given up to stay on time.", self._dropped
        )
        well = GaugeMetricFamily("edge_emotion_source_ok", "1 while a device or part is in order.", labels=["source"])
        states = GaugeMetricFamily("edge_emotion_source_state", "Its latest status.", labels=["source", "state"])
        for source, state in daemon_state.sources.items():
            well.add_metric([source], state in ("ok", "open", "synthetic"))
            states.add_metric([source, state], 1)
        yield from (well, states)


class PrometheusBridge:
    """Serves the metrics over HTTP."""

    def __init__(self, daemon_state: DaemonState, address: Address) -> None:
        disable_created_metrics()
        self._metrics = Metrics(daemon_state)
        registry = CollectorRegistry()
        registry.register(self._metrics)
        try:
            self._server, _ = start_http_server(address.port, address.host, registry)
        except (OSError, UnicodeError) as error:
            raise ServiceError(f"{address} cannot be served: {error}. Choose another --host or --port.") from None
        print_note(f"Serving http://{Address(address.host, self._server.server_port)}/metrics")

    def send(self, line: Line) -> None:
        self._metrics.take(line)

    def tick(self) -> None:
        """There is nothing to do, as Prometheus asks for the metrics."""

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
