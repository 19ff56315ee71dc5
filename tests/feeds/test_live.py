"""The command on live devices. Each test reads events until it has seen what it waits for."""

import json
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest

from edge_emotion import DeviceError, stream
from tests.support.devices import mjpeg_camera, virtual_microphone
from tests.support.media import write_sound
from tests.support.results import COMMAND, of_type, people, run


@contextmanager
def streaming(*arguments, env=None):
    """Yields a function that waits for an event. Ctrl-C must then end the command cleanly."""
    command = [*COMMAND, "stream", "--duration", "40", *arguments]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:

        def until(wanted):
            found = next(filter(wanted, map(json.loads, process.stdout)), None)
            assert found, process.stderr.read()
            return found

        try:
            yield until
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=20)[1]
            assert process.returncode == 0
        finally:
            process.kill()


def status(source, *states):
    return lambda event: event["type"] == "status" and event["source"] == source and event["state"] in states


def someone(wanted):
    return lambda event: any(map(wanted, people([event])))


def test_face_and_voice_are_read_live(smile, speech, tmp_path):
    sound = write_sound(tmp_path / "speech.wav", speech)
    with mjpeg_camera([smile]) as url, virtual_microphone() as (env, _), streaming("--camera", url, env=env) as until:
        until(someone(lambda person: person["label"] == "happy" and person["face"]))
        subprocess.run(["paplay", "-d", "room", sound], env=env, check=True)
        reading = until(someone(lambda person: person["voice"]))
        assert [person["box"] is None for person in reading["people"]] == [False, True], "a still mouth does not speak"
        assert reading["level_db"] > -90


def test_without_a_camera_it_says_so_and_goes_on_with_the_microphone(tmp_path):
    with virtual_microphone() as (env, _), streaming("--camera", tmp_path / "video9", env=env) as until:
        assert "Going on with the microphone" in until(status("camera", "missing"))["message"]
        until(lambda event: event.get("level_db") is not None)


def test_without_a_microphone_it_says_so_and_goes_on_with_the_camera(smile):
    with mjpeg_camera([smile]) as url, virtual_microphone() as (env, _):  # noqa: SIM117
        with streaming("--camera", url, "--mic", "no such name", env=env) as until:
            assert "Choose one of" in until(status("microphone", "missing"))["message"]
            until(someone(lambda person: person["label"] == "happy"))


def test_a_microphone_that_dies_is_a_status_and_the_camera_goes_on(smile):
    with (
        mjpeg_camera([smile]) as url,
        virtual_microphone() as (env, server),
        streaming("--camera", url, env=env) as until,
    ):
        until(lambda event: event.get("level_db") is not None)
        server.kill()
        until(status("microphone", "stalled"))
        until(someone(lambda person: person["label"] == "happy"))


def test_devices_lists_the_virtual_microphone():
    with virtual_microphone() as (env, _):
        (listing,) = run("devices", env=env).events
    assert "pulse" in [each["name"] for each in listing["microphones"]]
    assert isinstance(listing["cameras"], list)


def test_losing_the_only_device_is_a_status_and_then_an_error(smile):
    with mjpeg_camera([smile], frames=60) as url:
        done = run("stream", "--camera", url, "--no-mic")
    assert done.returncode == 1
    assert [each["state"] for each in of_type(done.events, "status") if each["source"] == "camera"] == ["ok", "lost"]
    assert done.events[-1]["type"] == "leave"


def test_a_camera_that_refuses_is_an_error_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceError, match="cannot be opened") as raised:
            stream(camera=f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/?token=secret", mic=False)
    assert "secret" not in str(raised.value)


def test_a_device_that_gives_no_video_is_called_busy():
    with pytest.raises(DeviceError, match="busy or is no camera"):
        stream(camera="/dev/null", mic=False)
