"""Real GStreamer, with test sources in place of the ribbon cameras that we lack."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_emotion.settings import Settings, is_pipeline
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


@contextmanager
def rtsp_camera(source, env, port=0):
    command = ["/usr/bin/python3", Path(__file__).parents[1] / "support/rtsp_server.py", str(port), source]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            yield int(server.stdout.readline() or pytest.skip("needs python3-gi and gir1.2-gst-rtsp-server-1.0"))
        finally:
            server.kill()


def test_an_rtsp_camera_is_read_and_found_again(source, env):
    source = source.replace(" ! identity sync=true", " ! videoconvert ! video/x-raw,format=I420")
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
