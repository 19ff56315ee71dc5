"""No fault leaves the daemon seeing or telling more than it was set to, or out of its operator's reach."""

import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
import weakref
from pathlib import Path

import pytest

from edge_emotion.daemon.pause_marker import PauseMarker
from edge_emotion.daemon.reloading import describe_changes, release_memory
from edge_emotion.pipeline.loop import Loop
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings
from tests.support.daemon import Client, daemon, is_served
from tests.support.devices import mjpeg_camera
from tests.support.results import COMMAND, run, status, wait_for

DEMO = ("--demo", "--loop", "--profile", "eco")


def reading(event):
    return event["type"] == "reading"


@pytest.fixture
def path():
    """For a socket, whose path must be short."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "run/s"


@pytest.mark.slow
def test_an_empty_settings_file_is_refused_on_a_reload_and_at_the_start(tmp_path, path):
    config = tmp_path / "a.toml"
    config.write_text("mic = false\nmask = [[0.5, 0, 0.5, 1]]")
    with daemon(*DEMO, "--config", config) as process:
        client = process.connect()
        config.write_text("")
        process.send_signal(signal.SIGHUP)
        assert "is empty" in client.until(status("settings", "rejected"))["message"]
        shown = run("service", "status", "--socket", process.path, "--format", "pretty").stdout
        assert "The picture is masked at [0.5, 0, 0.5, 1]. The microphone is off." in shown

        config.write_text("mic = false")
        process.send_signal(signal.SIGHUP)
        assert client.until(status("privacy", "ok"))["message"].endswith("files. The microphone is off.")
        assert "mask from [[0.5, 0.0, 0.5, 1.0]] to []" in client.until(status("settings", "ok"))["message"]
        setup = client.ask("status")["setup"]
        assert (setup["mask"], setup["camera"], setup["microphone"]) == ([], True, False)
    config.write_text("")
    done = run("daemon", *DEMO, "--config", config, "--socket", path)
    assert (done.returncode, "is empty" in done.stderr) == (2, True)


def test_a_reload_names_each_change_and_no_password():
    old = Settings(camera="rtsp://door/password=old", mic=False)
    new = Settings(camera="rtsp://door/password=new", duration=2.0)
    changes = "camera, in a part that is not shown; mic from false to true; duration from unset to 2.0"
    assert describe_changes(old, new) == f"Changed: {changes}."
    assert describe_changes(old, old) == "Nothing changed."


@pytest.mark.slow
def test_without_keep_pause_a_pause_outlasts_a_kill_with_the_camera_shut_and_ends_with_a_clean_stop(smile, path):
    with mjpeg_camera(smile) as camera:
        visits = []
        serve = camera.serve
        camera.serve = lambda handler: (visits.append(handler), serve(handler))
        source = ("--camera", camera.url, "--no-mic", "--allow-network", "--no-keep-pause")
        with daemon(*source, path=path) as first:
            client = first.connect()
            client.until(status("camera", "ok"))
            client.ask("pause")
            first.kill()
            first.wait()
        visits.clear()
        with daemon(*source, path=path) as second:
            client = second.connect()
            assert "when it last ran" in client.until(status("stream", "paused"))["message"]
            wait_for(lambda: client.ask("status")["time"] >= 0.5)
        assert (visits, list(filter(reading, client.seen))) == ([], [])
        with daemon(*source, path=path) as third:
            third.connect().until(status("camera", "ok"))
        assert visits


@pytest.mark.slow
def test_by_default_a_pause_outlasts_a_reboot_and_a_resume_does_too(tmp_path, path):
    options = {"path": path, "env": {**os.environ, "STATE_DIRECTORY": str(tmp_path / "state")}}
    with daemon(*DEMO, **options) as first:
        first.send_signal(signal.SIGUSR1)
        first.connect().until(status("stream", "paused"))
    shutil.rmtree(path.parent)
    with daemon(*DEMO, **options) as second:
        client = second.connect()
        assert client.ask("status")["state"] == "paused"
        client.ask("resume")
        client.until(reading)
        assert list((tmp_path / "state").iterdir()) == []


def test_under_the_unit_of_version_0_1_the_pause_is_kept_outside_the_folder_that_systemd_empties(tmp_path, monkeypatch):
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path / "run"))
    monkeypatch.setenv("CACHE_DIRECTORY", str(tmp_path / "cache"))
    markers = [PauseMarker(Settings(socket=str(tmp_path / "run" / name))) for name in ("a", "a", "b")]
    markers[0].set()
    assert [marker.is_set for marker in markers] == [True, True, False]
    assert markers[0].path.parent == tmp_path / "cache"


def test_with_no_state_folder_a_pause_is_kept_beside_the_socket_and_is_found_there_later(tmp_path, monkeypatch):
    settings = Settings(socket=str(tmp_path / "s"))
    (tmp_path / "state").touch()
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state/daemon"))
    first = PauseMarker(settings)
    first.set()
    first.stop_cleanly()
    assert "Set STATE_DIRECTORY" in first.warning
    (tmp_path / "state").unlink()
    second = PauseMarker(settings)
    assert (second.is_set, second.warning) == (True, "")
    second.clear()
    assert not first.is_set


@pytest.mark.slow
def test_a_deleted_socket_is_made_again_and_without_its_folder_the_daemon_stops(path):
    with daemon(*DEMO, path=path) as process:
        old_client = process.connect()
        old_client.until(reading)
        path.unlink()
        old_client.until(status("socket", "ok"))
        assert process.connect().ask("pause")["state"] == "paused"
        assert path.stat().st_mode & 0o777 == 0o600
        path.parent.rename(path.parent.with_name("moved"))
        assert (process.wait(30), "cannot be made again" in process.said()) == (1, True)


@pytest.mark.slow
def test_with_a_full_pipe_on_standard_error_and_no_standard_output_it_serves_and_stops(path):
    unread, full = os.pipe()
    os.write(full, bytes(fcntl.fcntl(full, fcntl.F_GETPIPE_SZ)))
    command = ["sh", "-c", 'exec "$@" >&-', "-", *COMMAND, "daemon", *DEMO, "--socket", path]
    with subprocess.Popen(command, stderr=full) as process:
        try:
            wait_for(lambda: is_served(path))
            client = Client(path)
            client.until(reading)
            assert client.ask("pause")["state"] == "paused"
            client.close()
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(unread)
            os.close(full)


def test_the_pipeline_that_a_reload_replaces_is_freed():
    loop = Loop(load_settings(demo=True))
    loop.step()
    replaced = weakref.ref(loop.pipeline)
    loop.reconfigure(load_settings(demo=True, min_confidence=0.5))
    release_memory()
    assert replaced() is None
    loop.close()
