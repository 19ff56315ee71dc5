"""Real GStreamer, with test sources in place of the ribbon cameras that we lack."""

import os
import shutil
import signal
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_emotion import DeviceError
from edge_emotion.capture.camera.device import Camera
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.camera.gstreamer import GStreamerReader
from edge_emotion.pipeline.live import RELEASE_SECONDS
from edge_emotion.settings import Settings, is_pipeline
from tests.support.devices import rtsp_camera
from tests.support.results import run, status, wait_for
from tests.support.streaming import HAPPY, streaming


@pytest.fixture
def env(tmp_path_factory):
    if not shutil.which("gst-launch-1.0"):
        pytest.skip("needs gstreamer1.0-tools, with the base and good plug-ins")
    return {**os.environ, "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache")}


@pytest.fixture
def source(smile, tmp_path):
    """A smile, with a sensor's noise, at 15 frames a second."""
    for index, noise in enumerate(np.random.default_rng(0).integers(4, size=(17, *smile.shape), dtype=np.uint8)):
        cv2.imwrite(str(tmp_path / f"a smile {index}.jpg"), cv2.add(smile, noise))
    files = f'multifilesrc location="{tmp_path}/a smile %d.jpg" loop=true'
    return f"{files} ! image/jpeg,width=640,height=480,framerate=15/1 ! jpegdec ! identity sync=true"


def children(process):
    return [
        int(pid) for file in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in file.read_text().split()
    ]


def test_a_pipeline_written_for_opencv_is_read_under_the_lock(source, env):
    with streaming(
        "--camera", f"{source} ! videoconvert ! video/x-raw, format=BGR ! appsink drop=1", "--no-mic", env=env
    ) as until:
        until(status("privacy", "ok"))
        until(HAPPY)
        (child,) = children(until.process)
        assert "Seccomp:\t2" in Path(f"/proc/{child}/status").read_text()
    assert not Path(f"/proc/{child}").exists()


def test_a_pipeline_that_hangs_is_killed_and_started_again(source, env):
    with streaming("--camera", source, "--no-mic", env=env) as until:
        until(HAPPY)
        (child,) = children(until.process)
        os.kill(child, signal.SIGSTOP)
        until(status("camera", "stalled"))
        until(status("camera", "ok"))
        wait_for(lambda: not Path(f"/proc/{child}").exists())


def test_the_test_source_gives_frames_and_nobody(env):
    done = run("stream", "--camera", "videotestsrc is-live=true ! queue", "--no-mic", "--duration", 2, env=env)
    readings = [event for event in done.events if event["type"] == "reading"]
    assert readings[-1]["frame_rate"] > 0
    assert not any(each["people"] for each in readings)


@pytest.mark.parametrize(
    ("camera", "said"),
    [
        ("argus:1", 'no element "nvarguscamerasrc"'),
        ("libcamera", "libcamera"),
        ("gst-launch-1.0 -v videotestsrc ! fakesink", "no encoder or sink"),
        ("videotestsrc ! video/x-raw,width=321,height=240", "multiple of 8"),
        ("videotestsrc pattern=secret ! queue", "could not set property"),
        ('videotestsrc name="secret ! queue', "quote"),
    ],
)
def test_a_pipeline_that_cannot_run_is_an_error_that_repeats_no_value(camera, said, env):
    done = run("stream", "--camera", camera, "--no-mic", env=env)
    assert (done.returncode, said in done.stderr, "secret" in done.stderr) == (1, True, False), done.stderr


@pytest.fixture
def launcher(tmp_path, env, monkeypatch):
    """Puts a shell script in the place of gst-launch, to stand in for the plug-ins that only a board has."""

    def launcher(script):
        (tmp_path / "gst-launch-1.0").write_text(f"#!/bin/bash\nreal={shutil.which('gst-launch-1.0')}\n{script}\n")
        (tmp_path / "gst-launch-1.0").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        monkeypatch.setenv("XDG_CACHE_HOME", env["XDG_CACHE_HOME"])

    return launcher


@pytest.mark.parametrize(("camera", "shape"), [("libcamera", (480, 640)), ("libcamera:/i2c@1/imx708@1a", (360, 640))])
def test_the_libcamera_pipeline_scales_the_sensors_picture_down(launcher, camera, shape):
    launcher('set -- "${@/libcamerasrc/videotestsrc}"; exec $real "${@/camera-name=*/is-live=true}"')
    with closing(GStreamerReader(camera, camera)) as reader:
        assert reader.grab()
        assert reader.retrieve(None).shape == shape


@pytest.mark.parametrize("stream", [1, 2])
def test_an_error_that_argus_prints_before_a_plain_end_is_passed_on(launcher, stream):
    said = "Error generated. /dvs/git/dirty/gstnvarguscamerasrc.cpp, execute:751 No cameras available"
    launcher(f"echo GST_ARGUS: starting; echo '{said}' >&{stream}")
    expected = r"gstnvarguscamerasrc\.cpp, execute:751 No cameras available\. Check the ribbon cable"
    with closing(GStreamerReader("argus", "argus")) as reader, pytest.raises(DeviceError, match=expected):
        reader.grab()


@pytest.fixture
def interruptible():
    """Tests that run in the background inherit an ignored SIGINT, which gst-launch can handle and a script cannot."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_a_pipeline_gets_one_signal_and_the_time_to_close_its_camera(launcher, tmp_path, interruptible):
    """As with Argus, closing takes a while and sends further frames, and a second SIGINT would end it."""
    launcher(f"""
frames=${{!#}}
frame() {{ {{ echo FRAME; head -c 460800 /dev/zero; }} >&${{frames#fd=}} || exit; }}
trap 'trap - INT; sleep 0.7; frame; frame; touch {tmp_path}/closed; exit' INT
echo 'YUV4MPEG2 W640 H480' >&${{frames#fd=}}
while sleep 0.05; do frame; done""")
    camera = Camera(CameraFinder("argus"))
    wait_for(lambda: camera.started)
    camera.stop()
    assert camera.released(RELEASE_SECONDS)
    assert (tmp_path / "closed").exists()


@pytest.mark.parametrize(
    ("camera", "pipeline", "network"),
    [
        ("rtsp://me:pass!word@camera/", False, True),
        ("rtspsrc location=rtsp://camera/ ! decodebin", True, True),
        ("udpsrc port=5000 ! rtpjpegdepay", True, True),
        ("uridecodebin uri=file:///a.mp4 ! queue", True, False),
        ("/dev/video0", False, False),
    ],
)
def test_pipelines_and_network_cameras_are_told_apart(camera, pipeline, network):
    assert (is_pipeline(camera), Settings(camera=camera).network_camera) == (pipeline, network)


def test_an_rtsp_camera_is_read_and_found_again(source, env):
    source = source.replace("identity sync=true", "videoconvert ! video/x-raw,format=I420 ! jpegenc ! rtpjpegpay")
    with ExitStack() as first, ExitStack() as stream:
        port = first.enter_context(rtsp_camera(source, env))
        url = f"rtsp://127.0.0.1:{port}/camera"
        until = stream.enter_context(streaming("--camera", url, "--no-mic", "--allow-network"))
        until(HAPPY)
        first.close()
        until(status("camera", "lost"))
        with rtsp_camera(source, env, port):
            until(status("camera", "ok"))
            until(HAPPY)
