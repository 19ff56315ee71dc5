"""Against a real Mosquitto and a real daemon."""

import signal
import subprocess
from contextlib import closing
from itertools import pairwise

import pytest

from edge_emotion.clients.address import Address
from tests.support.bridges import Subscriber, bridge, free_port, mosquitto, program
from tests.support.daemon import daemon
from tests.support.results import of_type, run, someone, wait_for

pytest.importorskip("paho.mqtt")
ROOT, CONFIG = "edge-emotion/hall", "homeassistant/device/edge-emotion-hall/config"


@pytest.fixture
def port():
    return free_port()


def mqtt(path, port, *arguments):
    return bridge("mqtt", path, "--broker", f"127.0.0.1:{port}", "--name", "hall", *arguments)


def retained(port):
    with Subscriber(port) as newcomer:
        return newcomer.retained


def entities(config):
    return {name for name, component in config["components"].items() if "unique_id" in component}


def test_it_starts_alone_and_outlasts_a_restart_of_the_broker_which_retains_no_emotion(tmp_path, port):
    with mqtt(tmp_path / "s", port) as process:
        wait_for(lambda: "cannot be reached" in process.said())
        with daemon("--demo", "--loop", "--explain", path=tmp_path / "s"):
            for _ in range(2):
                with mosquitto(port), Subscriber(port) as subscriber:
                    subscriber.until(f"{ROOT}/state", lambda state: state["present"] == 1 and state["label"])
                    reading = subscriber.until(f"{ROOT}/reading", someone(lambda person: person["label"]))
                    assert "explanation" not in reading["people"][0]
                    wait_for(lambda: CONFIG in retained(port))
                    kept = retained(port)
                    assert set(kept) == {f"{ROOT}/availability", CONFIG}
                    assert (kept[f"{ROOT}/availability"], "expression" in entities(kept[CONFIG])) == ("online", True)


def test_people_leave_with_a_daemon_that_is_killed_and_none_come_from_one_that_aggregates(tmp_path, port):
    with mosquitto(port), Subscriber(port) as subscriber:
        with mqtt(tmp_path / "s", port, "--transcripts"):
            with daemon("--demo", "--loop", "--explain", path=tmp_path / "s") as served:
                subscriber.until(f"{ROOT}/reading", someone(lambda person: "explanation" in person))
                served.kill()
                served.wait()
            subscriber.until(f"{ROOT}/leave")
            wait_for(lambda: retained(port)[f"{ROOT}/availability"] == "offline")
            state = subscriber.until(f"{ROOT}/state", lambda state: state["state"] == "lost")
            assert (state["present"], state["label"]) == (None, None)

            subscriber.seen.clear()
            with daemon("--demo", "--loop", "--privacy", "aggregate", "--bucket-seconds", 1, path=served.path):
                shown = entities(subscriber.until(CONFIG))
                assert subscriber.until(f"{ROOT}/aggregate")["reason"] == "too_few_visitors"
                assert retained(port)[f"{ROOT}/availability"] == "online"
        assert ("visitors" in shown, "expression" in shown) == (True, False)
        latest = dict(subscriber.seen)
        assert set(latest) == {CONFIG, *(f"{ROOT}/{name}" for name in ("status", "state", "aggregate", "availability"))}
        assert "label" not in latest[f"{ROOT}/state"]
        assert subscriber.until("availability") == "offline"


def test_the_topics_take_the_daemons_name_and_site_and_leave_nothing_under_the_hosts(tmp_path, port):
    root = "edge-emotion/München Süd/door"
    with (
        mosquitto(port),
        Subscriber(port) as subscriber,
        bridge("mqtt", tmp_path / "s", "--broker", f"127.0.0.1:{port}"),
    ):
        subscriber.until("availability")
        with daemon("--demo", "--loop", "--name", "door", "--site", "München Süd", path=tmp_path / "s") as served:
            state = subscriber.until(f"{root}/state")
            assert state["device"] == served.connect().ask("status")["device"]
            assert state["at"] <= subscriber.until(f"{root}/reading")["at"]
            wait_for(lambda: [each for each in retained(port) if each.startswith("edge")] == [f"{root}/availability"])


def test_a_pause_clears_the_state_and_home_assistant_is_told_again_when_it_returns(port):
    with mosquitto(port), Subscriber(port) as subscriber, daemon("--demo", "--loop") as served:
        with mqtt(served.path, port, "--no-readings"):
            subscriber.until("state", lambda state: state["present"] == 1)
            served.connect().ask("pause")
            assert subscriber.until("state", lambda state: state["state"] == "paused")["present"] is None
            subscriber.publish("homeassistant/status", "online")
            subscriber.until("homeassistant/status")
            subscriber.until(CONFIG)
            assert subscriber.until("state")["state"] == "paused"
        assert f"{ROOT}/reading" not in dict(subscriber.seen)


def test_a_bridge_that_stalls_or_is_killed_costs_the_daemon_no_reading_and_leaves_its_will(tmp_path, port):
    """A recording at full speed gives a minute of readings in seconds, more than all the buffers hold."""
    with mosquitto(port), Subscriber(port) as subscriber, mqtt(tmp_path / "s", port) as process:
        assert subscriber.until("availability") == "offline", "there is no daemon yet"
        with daemon("--demo", "--loop", "--no-realtime", "--profile", "eco", path=tmp_path / "s") as served:
            subscriber.until("availability", "online".__eq__)
            subscriber.until("reading")
            witness = served.connect()
            process.send_signal(signal.SIGSTOP)
            stalled = witness.ask("status")["time"]
            witness.until(lambda event: event["time"] > stalled + 65)
            process.kill()
            killed = witness.ask("status")["time"]
            witness.until(lambda event: event["time"] > killed + 1)
        assert subscriber.until("availability") == "offline"
    times = [event["time"] for event in of_type(witness.seen, "reading")]
    assert {round(later - earlier, 3) for earlier, later in pairwise(times)} == {0.1}


def test_tls_and_a_password_work_and_each_mistake_in_them_is_named(tmp_path, port):
    for name in ("broker", "device"):
        files = ["-keyout", tmp_path / f"{name}.key", "-out", tmp_path / f"{name}.pem"]
        request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [program("openssl"), *request.split(), "-subj", f"/CN={name}", *files], check=True, capture_output=True
        )
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "kiosk", "pâss word"], check=True)
    (tmp_path / "right").write_text("pâss word\r\n", "utf-8-sig")
    (tmp_path / "wrong").write_text("guess")
    settings = [f"certfile {tmp_path}/broker.pem", f"keyfile {tmp_path}/broker.key", f"password_file {tmp_path}/users"]

    settings += ["require_certificate true", f"cafile {tmp_path}/device.pem"]
    pem, key = tmp_path / "device.pem", tmp_path / "device.key"

    def login(password="right", authority="broker.pem"):
        tls = ["--ca-file", tmp_path / authority, "--cert-file", pem, "--key-file", key]
        return ["--username", "kiosk", "--password-file", tmp_path / password, *tls]

    own = ("--cafile", tmp_path / "broker.pem", "--cert", pem, "--key", key, "-u", "kiosk", "-P", "pâss word")
    with mosquitto(port, *settings), Subscriber(port, *own) as subscriber:
        with mqtt(tmp_path / "s", port, *login()):
            assert subscriber.until(f"{ROOT}/state")["state"] == "lost"
        for arguments, named in ((login("wrong"), "--password-file"), (login(authority="device.pem"), "--ca-file")):
            done = run("bridge", "mqtt", "--socket", tmp_path / "s", "--broker", f"127.0.0.1:{port}", *arguments)
            assert (done.returncode, named in done.stderr) == (1, True), done.stderr
        with mqtt(tmp_path / "s", port) as process:
            wait_for(lambda: "whether it wants --tls" in process.said())


def test_little_waits_for_a_broker_that_stalls_and_aggregates_wait_for_one_that_is_away(tmp_path, port):
    from edge_emotion.clients.mqtt.broker import MAX_UNSENT, Broker

    remembering = ["allow_anonymous true", "persistence true", f"persistence_location {tmp_path}/"]
    lasting = ["-c", "-i", "subscriber", "-q", "1"]
    with mosquitto(port, *remembering) as process, Subscriber(port, *lasting):
        process.terminate()
        process.wait()
    with closing(Broker(Address("127.0.0.1", port), "hall", None, None)) as link:
        link.start("availability", None)
        with mosquitto(port) as process:
            wait_for(link.has_new_listener)
            process.send_signal(signal.SIGSTOP)
            for _ in range(2000):
                link.publish("reading", "x" * 50_000)
            assert len(link._client._out_packet) <= MAX_UNSENT + 2
        wait_for(lambda: not link._client.is_connected())
        link.publish("reading", "stale")
        link.deliver("aggregate", "kept")
        # The broker remembers a subscriber who is away, so it does not matter who is back first.
        with mosquitto(port, *remembering), Subscriber(port, *lasting) as subscriber:
            wait_for(link.has_new_listener)
            link.flush()
            if "aggregate" not in dict(subscriber.seen):
                subscriber.until("aggregate")
            assert "stale" not in dict(subscriber.seen).values()


def test_a_broker_that_was_away_for_days_hears_online_and_the_latest_aggregates(port):
    from edge_emotion.clients.mqtt.broker import MAX_KEPT, Broker

    with closing(Broker(Address("127.0.0.1", port), "hall", None, None)) as link:
        link.start("availability", None)
        link.set_available(True)
        for number in range(MAX_KEPT + 20):
            link.deliver("aggregate", str(number))
        with mosquitto(port), Subscriber(port) as subscriber:
            wait_for(lambda: link.flush() or (link._connections and not link._kept))
            subscriber.until("aggregate", str(MAX_KEPT + 19).__eq__)
            assert [int(text) for topic, text in subscriber.seen if topic == "aggregate"] == list(range(20, 120))
            assert retained(port) == {"availability": "online"}
