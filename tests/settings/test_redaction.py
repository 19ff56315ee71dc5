"""A camera's password reaches no message."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import DeviceError, SettingsError, stream
from edge_emotion.settings.loading import load_settings
from edge_emotion.settings.redaction import camera_name
from tests.support.results import run

URL = "rtsp://door.example:554/user=admin&password=SECRET"


@pytest.mark.parametrize(
    ("camera", "name"),
    [
        (URL, "rtsp://door.example:554"),
        ("http://admin:SECRET@door/video?token=SECRET#SECRET", "http://door"),
        ("http://[2001:db8::1]:8080/SECRET/video", "http://[2001:db8::1]:8080"),
        ("rtsp://192.0.2.1/password=SEC@RET", "rtsp://192.0.2.1"),
        ("rtsp://admin:1234/SECRET@door/video", "rtsp://..."),
        ("rtsp://admin:S@EC.RET/1@door/video", "rtsp://..."),
        ("rtsp://door;password=SECRET", "rtsp://..."),
        ("admin:SECRET@door/video", "..."),
        ("door/user=admin&password=SECRET", "..."),
        ("rtspsrc location=rtsp://door user-pw=SECRET ! decodebin", "rtspsrc (GStreamer)"),
        *[(same, same) for same in ("0", "Door Cam", "/dev/v4l/by-path/pci-0:1.0", "libcamera:/base/i2c@1/imx219@10")],
    ],
)
def test_a_camera_is_named_by_scheme_host_and_port(camera, name):
    assert camera_name(camera) == name


@given(
    st.lists(st.sampled_from(["Zq", *"@/?#:&=!% "]), max_size=6).map("".join),
    st.sampled_from(["rtsp://admin:{}@door.example/live", "rtsp://door.example/password={}", "http://door?key={}"]),
)
def test_no_part_of_a_password_is_in_the_name_whatever_signs_it_has(password, url):
    assert "Zq" not in camera_name(url.format(password))


@pytest.mark.parametrize(
    "given",
    [
        {"camera": [URL]},
        {"camera": {"url": URL, "password": "SECRET"}},
        {"camera": URL.encode()},
        {"camera": URL + "\0"},
        {"input": URL},
        {"mic": URL},
        {"config": URL},
        {"threads": URL},
        {URL: True},
    ],
)
def test_a_settings_error_does_not_quote_a_password(given):
    with pytest.raises(SettingsError) as raised:
        load_settings(**given)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("arguments", [[URL], [f"--threads={URL}"]])
def test_a_url_in_the_wrong_place_on_the_command_line_is_not_quoted_whole(arguments):
    done = run("daemon", *arguments)
    assert (done.returncode, "door.example:554" in done.stderr, "SECRET" in done.stderr) == (2, True, False)


def test_a_camera_that_refuses_is_named_without_its_path():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(DeviceError, match=f"Camera {origin} cannot be opened"):
            stream(camera=f"{origin}/user=admin&password=SECRET", mic=False)
