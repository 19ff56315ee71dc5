"""The Prometheus rules and the Grafana dashboard in monitoring/."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from edge_emotion import Visit
from edge_emotion.clients.state import DaemonState
from tests.support.bridges import program
from tests.support.lines import link, reading, told

FOLDER = Path(__file__).parents[3] / "monitoring"


def promtool(*arguments):
    done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_fires_for_its_trouble_and_names_the_device():
    cases = Path(__file__).with_name("alerts.test.yml")
    promtool("test", "rules", cases)
    alerts = re.findall(r"alert: (\w+)", (FOLDER / "alerts.yml").read_text())
    assert set(alerts) == set(re.findall(r"alertname: (\w+)", cases.read_text()))


def test_each_query_of_the_dashboard_is_valid(tmp_path):
    panels = json.loads((FOLDER / "grafana.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.json").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.json")


def test_they_use_only_metrics_that_the_bridge_has():
    pytest.importorskip("prometheus_client")
    from edge_emotion.clients.prometheus import Metrics

    daemon_state = DaemonState()
    daemon_state.note_link({"device": {"name": "door", "site": None, "release": "1", "fingerprint": "a"}}, True)
    metrics = Metrics(daemon_state)
    visit = Visit(9.0, "p1", 0.0, 7.0, True, 5.0, None, None, None).to_dict()
    for line in (link(), told("camera", "ok"), reading(), visit):
        daemon_state.take(line)
        metrics.take(line)
    served = {sample.name for family in metrics.collect() for sample in family.samples}
    used = {name for file in FOLDER.iterdir() for name in re.findall(r"edge_emotion_\w+", file.read_text())}
    assert len(used) > 8 and used <= served
