import re
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from edge_emotion import LABELS, Gesture, Mood, Visit
from edge_emotion.clients.state import DaemonState
from tests.support.bridges import bridge, program
from tests.support.daemon import daemon
from tests.support.lines import link, person, reading
from tests.support.results import run, wait_for

pytest.importorskip("prometheus_client")


def scrape(process, wanted):
    """The first page that has this line, once promtool has passed it."""
    url = re.search(r"http://127.0.0.1:\S+", process.said())[0]

    def page():
        text = build_opener(ProxyHandler({})).open(url, timeout=30).read().decode()
        return re.search(f"(?m)^edge_emotion_{wanted}", text) and text

    text = wait_for(page)
    checked = subprocess.run([program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
    samples = (line.removeprefix("edge_emotion_").split(" ") for line in text.splitlines() if line[0] != "#")
    return {name: float(value) for name, value in samples}


def test_the_metrics_follow_the_daemon_and_none_is_of_a_person(tmp_path):
    with bridge("prometheus", tmp_path / "s", "--port", 0) as process:
        scrape(process, "daemon_up 0")
        with daemon(
            "--demo", "--loop", "--name", "door", "--site", "Ulm", "--no-keep-pause", path=tmp_path / "s"
        ) as served:
            values = scrape(process, "frames_per_second")
            assert values["latency_seconds_count"] > 0 < values['events_total{type="reading"}']
            assert (values["daemon_up"], values["paused"], values['source_ok{source="backend"}']) == (1, 0, 1)
            assert {"dropped_total", "people", 'source_state{source="backend",state="ok"}'} <= set(values)
            assert not re.search("|".join([r"\bp\d", *LABELS]), " ".join(values))
            served.connect().ask("pause")
            assert "people" not in scrape(process, "paused 1")
        values = scrape(process, "daemon_up 0")
        assert "frames_per_second" not in values and values["clock_time_seconds"] > 1.7e9
        assert re.search(r'device_info{fingerprint="\w+",name="door",release="[\d.]+",site="Ulm"}', " ".join(values))
        with daemon("--demo", "--loop", "--privacy", "aggregate", "--bucket-seconds", 1, path=tmp_path / "s"):
            values = scrape(process, 'events_total{type="aggregate"}')
            assert not re.search("people|enter|leave|change", " ".join(values))
            assert values["daemon_connections_total"] == 2


def test_facing_gestures_and_visits_are_counted_until_the_daemon_aggregates():
    from edge_emotion.clients.prometheus import Metrics

    daemon_state = DaemonState()
    metrics = Metrics(daemon_state)

    def after(*lines):
        for line in lines:
            for passed in daemon_state.take(line):
                metrics.take(passed)
        samples = [sample for family in metrics.collect() for sample in family.samples]
        return {(each.name.removeprefix("edge_emotion_"), *each.labels.values()): each.value for each in samples}

    events = [
        Gesture(1.0, "p1", "nod"),
        Mood(1.0, "p1", "upset", ("face",)),
        Visit(9.0, "p3", 0.0, 7.0, True, 5.0, None, None, None),
        Visit(9.0, "p4", 0.0, 2.0, False, 0.0, None, None, None, counted=False),
    ]
    values = after(link(), reading(person("p1", facing=True), person("p2")), *(each.to_dict() for each in events))
    wanted = [("people_facing",), ("gestures_total", "nod"), ("events_total", "mood"), ("visit_seconds_sum", "true")]
    assert [values[name] for name in wanted] == [1, 1, 1, 7] and ("visit_seconds_sum", "false") not in values
    assert not set(wanted) & set(after(link("aggregate")))


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        done = run("bridge", "prometheus", "--socket", tmp_path / "s", "--port", holder.getsockname()[1])
    assert (done.returncode, "--port" in done.stderr) == (1, True)
