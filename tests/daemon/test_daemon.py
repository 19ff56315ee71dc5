import grp
import json
import os
import signal
import socket
import stat

import pytest

from edge_emotion import stream
from edge_emotion.clients.connection import as_event
from tests.support.daemon import daemon
from tests.support.devices import mjpeg_camera
from tests.support.media import write_video
from tests.support.results import of_type, people, run, someone, status, wait_for

DEMO = ("--demo", "--loop")


def reading(event):
    return event["type"] == "reading"


@pytest.mark.parametrize("group", [False, True])
def test_a_client_gets_events_with_no_handshake_on_a_socket_closed_to_others(group):
    with daemon(*DEMO, *["--socket-group", grp.getgrgid(os.getgid()).gr_name] * group, umask=0) as process:
        assert stat.S_IMODE(process.path.stat().st_mode) == (0o660 if group else 0o600)
        client = process.connect()
        client.until(someone(lambda person: person["label"]))
        assert any(map(status("privacy", "ok"), client.seen))


def test_a_looped_file_goes_on_with_no_gap_in_time(smile, tmp_path):
    with daemon("--input", write_video(tmp_path / "a.mkv", [smile] * 4), "--loop") as process:
        client = process.connect()
        first = client.until(reading)["time"]
        client.until(lambda event: event["time"] > first + 1.5)
    times = [round(10 * event["time"]) for event in of_type(client.seen, "reading")]
    assert times == list(range(times[0], times[-1] + 1))
    assert {person["id"] for person in people(client.seen)} == {"p1"}


def test_the_service_commands_pause_resume_and_report():
    with daemon(*DEMO) as process:
        client = process.connect()
        client.until(someone())
        assert run("service", "pause", "--socket", process.path).events[0]["state"] == "paused"
        client.until(status("stream", "paused"))
        assert "Paused" in run("service", "status", "--socket", process.path, "--format", "pretty").stdout
        assert process.connect().until(status("stream", "paused")), "a newcomer is told"
        assert run("service", "resume", "--socket", process.path).events[0]["state"] == "running"
        assert status("stream", "ok")(client.until(lambda event: True))
        client.until(someone())


def test_watch_shows_events_in_both_formats():
    with daemon(*DEMO) as process:
        process.connect().until(someone())
        assert people(run("watch", "--socket", process.path, "--duration", 2).events)
        assert "p1" in run("watch", "--socket", process.path, "--duration", 2, "--format", "pretty").stdout
    gone = run("watch", "--socket", process.path)
    assert (gone.returncode, "No daemon is running" in gone.stderr) == (1, True)


def test_an_event_is_the_same_after_the_socket():
    events = list(stream(demo=True, duration=7))
    assert [as_event(json.loads(json.dumps({**event.to_dict(), "newer": 1}))) for event in events] == events


def test_a_second_daemon_is_refused_and_a_stale_socket_is_replaced(tmp_path):
    with daemon(*DEMO, path=tmp_path / "s") as first:
        second = run("daemon", *DEMO, "--socket", first.path)
        assert (second.returncode, "already running" in second.stderr) == (1, True)
        first.connect().until(reading)
        first.kill()
        first.wait()
    assert first.path.exists()
    with daemon(*DEMO, path=first.path) as third:
        third.connect().until(reading)


@pytest.mark.parametrize(("name", "said"), [("notes", "no socket"), ("x" * 200, "limit"), ("notes/s", "cannot be")])
def test_a_bad_socket_path_is_an_error_and_loses_nothing(tmp_path, name, said):
    (tmp_path / "notes").write_text("kept")
    done = run("daemon", *DEMO, "--socket", tmp_path / name)
    assert (done.returncode, said in done.stderr, (tmp_path / "notes").read_text()) == (1, True, "kept")


def test_sighup_takes_good_settings_and_keeps_the_old_for_bad_ones(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text("mic = false")
    with daemon(*DEMO, "--config", config) as process:
        client = process.connect()
        client.until(someone())
        bad = {"windw = 2": "Did you mean", 'privacy = "open"': "restart", 'models = "nowhere"': "manifest.json"}
        for text, said in bad.items():
            config.write_text(text)
            process.send_signal(signal.SIGHUP)
            assert said in client.until(status("settings", "rejected"))["message"]
            assert client.until(someone())["people"][0]["id"] == "p1"
        config.write_text("mic = false\nmask = [[0, 0, 1, 1]]")
        process.send_signal(signal.SIGHUP)
        client.until(status("settings", "ok"))
        assert [client.until(reading)["people"] for _ in range(5)] == [[]] * 5
        config.write_text("mic = false")
        process.send_signal(signal.SIGHUP)
        assert client.until(someone())["people"][0]["id"] == "p2"
    times = [event["time"] for event in of_type(client.seen, "reading")]
    assert times == sorted(set(times))


def test_systemd_hears_ready_status_watchdog_and_stopping(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(60)

        def hears(wanted):
            return wait_for(lambda: wanted in systemd.recv(4096))

        env = {**os.environ, "NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "1000000"}
        with daemon(*DEMO, env=env) as process:
            hears(b"READY=1")
            hears(b"WATCHDOG=1")
            process.send_signal(signal.SIGUSR1)
            hears(b"stream paused")
            hears(b"WATCHDOG=1")
        hears(b"STOPPING=1")


def test_a_camera_that_is_late_at_boot_is_waited_for(smile):
    with mjpeg_camera(smile) as camera:
        camera.fault = "unplugged"
        with daemon("--camera", camera.url, "--no-mic", "--allow-network") as process:
            client = process.connect()
            client.until(status("camera", "missing"))
            camera.fault = None
            client.until(someone())
            camera.fault = "hung"
            client.until(status("camera", "stalled"))
            assert client.ask("status")["state"] == "running"


def test_in_aggregate_mode_neither_the_socket_nor_the_log_tells_of_a_person(tmp_path):
    with daemon(
        *DEMO, "--privacy", "aggregate", "--bucket-seconds", 1, "--log-dir", tmp_path, "--log-readings"
    ) as process:
        client = process.connect()
        client.until(lambda event: event["type"] == "aggregate")
        client.ask("pause")
    logged = [json.loads(line) for file in tmp_path.glob("events-*") for line in file.read_text().splitlines()]
    assert {event["type"] for event in logged} == {"status", "aggregate"}
    assert {event["type"] for event in client.seen} == {"status", "aggregate", "response"}
