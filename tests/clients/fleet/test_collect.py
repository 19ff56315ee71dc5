"""`collect` with a real Mosquitto, a real bridge and a real daemon."""

import signal
from contextlib import ExitStack

import pytest

from edge_emotion.reports.log_settings import read_device
from tests.support.bridges import Subscriber, bridge, collect, free_port, mosquitto
from tests.support.daemon import daemon
from tests.support.results import run, wait_for

pytest.importorskip("paho.mqtt")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("events-*")}


def test_each_event_arrives_once_though_each_party_is_killed_in_turn(tmp_path):
    port, log, copy = free_port(), tmp_path / "log", tmp_path / "fleet" / "München Süd.door"
    device = ("--demo", "--loop", "--profile", "eco", "--log-dir", log, "--name", "door", "--site", "München Süd")
    parties = {
        "broker": lambda: mosquitto(port),
        "collect": lambda: collect(port, copy.parent),
        "bridge": lambda: bridge("mqtt", tmp_path / "s", "--broker", f"127.0.0.1:{port}"),
        "daemon": lambda: daemon(*device, path=tmp_path / "s"),
    }

    def size(folder):
        return sum(map(len, contents(folder).values()))

    with ExitStack() as stack:
        running = {name: stack.enter_context(start()) for name, start in parties.items()}
        wait_for(lambda: size(copy))
        for name, start in parties.items():
            running[name].kill()
            running[name].wait()
            if name != "daemon":  # Some events come while that party is away.
                before = size(log)
                running["daemon"].send_signal(signal.SIGHUP)
                wait_for(lambda before=before: size(log) > before)
            running[name] = stack.enter_context(start())
            wanted = size(log)
            wait_for(lambda wanted=wanted: size(copy) >= wanted)

        with Subscriber(port) as subscriber:
            state = subscriber.until("edge-emotion/München Süd/door/state", lambda state: state["present"])
        assert state["device"] == read_device(log).to_dict() and state["at"]
        availability = [topic for topic in subscriber.retained if topic.endswith("/availability")]
        assert availability == ["edge-emotion/München Süd/door/availability"], "the host's name is left behind"

        second = run("collect", "--broker", f"127.0.0.1:{port}", "--log-dir", copy.parent)
        assert (second.returncode, "Another `collect`" in second.stderr) == (1, True)
        running["daemon"].terminate()
        running["daemon"].wait()
        wait_for(lambda: contents(copy) == contents(log))
    assert len(contents(copy)) == 2 and b'"type": "visit"' in b"".join(contents(copy).values())
    assert read_device(copy) == read_device(log)
