"""The command on live devices. Each test reads events until it has seen what it waits for."""

import os
import shutil
import signal
import socket
import threading
from contextlib import suppress
from urllib.request import urlopen

import pytest

from edge_emotion import DeviceError, stream
from tests.support.devices import mjpeg_camera, virtual_microphone
from tests.support.media import write_sound
from tests.support.results import run, someone, status, wait_for
from tests.support.streaming import HAPPY, streaming


@pytest.fixture
def camera(smile):
    with mjpeg_camera(smile) as camera:
        yield camera


@pytest.fixture
def room():
    with virtual_microphone() as server:
        yield server


def test_face_and_voice_are_read_live(camera, room, speech, tmp_path):
    with streaming("--camera", camera.url, "--allow-network", env=room.env) as until:
        until(HAPPY)
        room.play(write_sound(tmp_path / "speech.wav", speech))
        # A turn's first half second may go to the face by chance, and is then taken back.
        reading = until(someone(lambda person: person["voice"] and person["box"] is None))
        face, _ = reading["people"]
        assert (face["box"] is not None, face["speaking"]) == (True, False), "a still mouth does not speak"
        assert reading["level_db"] > -90


def test_without_a_camera_it_says_so_and_goes_on_with_the_microphone_under_the_lock(room, speech, tmp_path):
    with streaming("--camera", tmp_path / "video9", env=room.env) as until:
        until(status("privacy", "ok"))
        assert "Going on with the microphone" in until(status("camera", "missing"))["message"]
        room.play(write_sound(tmp_path / "speech.wav", speech))
        until(someone(lambda person: person["voice"]))


def test_without_a_microphone_it_says_so_and_goes_on_with_the_camera(camera, room):
    with streaming("--camera", camera.url, "--privacy", "open", "--mic", "no such name", env=room.env) as until:
        assert "Choose one of" in until(status("microphone", "missing"))["message"]
        until(HAPPY)


def test_a_microphone_that_dies_is_found_again_and_the_camera_goes_on(camera, room, speech, tmp_path):
    with streaming("--camera", camera.url, "--allow-network", "--mic", "pulse", env=room.env) as until:
        until(status("microphone", "silent"))
        room.kill()
        until(status("microphone", "stalled"))
        until(HAPPY)
        until(status("microphone", "lost"))
        room.start()
        until(status("microphone", "ok", "silent"))
        room.play(write_sound(tmp_path / "speech.wav", speech))
        until(someone(lambda person: person["voice"]))


@pytest.mark.parametrize(
    ("fault", "state"), [("unplugged", "lost"), ("hung", "stalled"), ("frozen", "frozen"), ("black", "black")]
)
def test_a_camera_that_fails_is_a_status_labels_nobody_and_comes_back(camera, fault, state):
    with streaming("--camera", camera.url, "--allow-network", "--no-mic") as until:
        until(HAPPY)
        camera.fault = fault
        until(status("camera", state))
        until(lambda event: event.get("people") == [])
        camera.fault = None
        until(status("camera", "ok"))
        until(HAPPY)


def test_a_read_that_hangs_does_not_hang_the_exit(camera):
    with streaming("--camera", camera.url, "--allow-network", "--no-mic") as until:
        until(HAPPY)
        camera.fault = "hung"
        until(status("camera", "stalled"))


def test_pause_closes_the_devices_and_resume_opens_them(camera, room):
    with streaming("--camera", camera.url, "--allow-network", env=room.env) as until:
        until(HAPPY)
        wait_for(room.listeners)
        until.process.send_signal(signal.SIGUSR1)
        until(status("stream", "paused"))
        wait_for(lambda: not camera.viewers and not room.listeners())
        until.process.send_signal(signal.SIGUSR2)
        assert status("stream", "ok")(until(lambda event: True)), "nothing comes while it is paused"
        assert until(HAPPY)["people"][0]["id"] == "p2"
        wait_for(room.listeners)


def test_devices_lists_the_virtual_microphone(room):
    (listing,) = run("devices", env=room.env).events
    assert "pulse" in [each["name"] for each in listing["microphones"]]
    assert isinstance(listing["cameras"], list)


def test_a_network_camera_needs_an_explicit_choice(camera):
    done = run("stream", "--camera", camera.url)
    assert done.returncode == 2
    assert "--allow-network" in done.stderr
    assert "--privacy open" in done.stderr


def test_a_camera_that_refuses_is_an_error_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceError, match="cannot be opened") as raised:
            stream(camera=f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/?token=secret", mic=False)
    assert "secret" not in str(raised.value)


def test_a_device_that_gives_no_video_is_called_busy():
    with pytest.raises(DeviceError, match="busy or is no camera"):
        stream(camera="/dev/null", mic=False)


def test_a_named_pipe_is_a_camera_under_the_whole_lock(camera, tmp_path):
    os.mkfifo(tmp_path / "pipe")

    def relay():
        with suppress(OSError), urlopen(camera.url) as source, open(tmp_path / "pipe", "wb", 0) as pipe:
            shutil.copyfileobj(source, pipe, 4096)

    threading.Thread(target=relay, daemon=True).start()
    with streaming("--camera", tmp_path / "pipe", "--no-mic", "--strict") as until:
        until(HAPPY)


def test_the_address_of_a_snapshot_is_an_error(camera):
    camera.fault = "snapshot"
    done = run("stream", "--camera", camera.url, "--no-mic", "--allow-network", "--strict")
    assert (done.returncode, "not its snapshot" in done.stderr) == (1, True)


def test_a_camera_whose_name_is_not_utf_8_is_an_error(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9")).touch()
    done = run("stream", "--camera", path, "--no-mic")
    assert (done.returncode, "not UTF-8" in done.stderr) == (1, True)
