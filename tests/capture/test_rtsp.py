"""H.264 and H.265 from GStreamer's RTSP server, on loopback. Each frame carries its number in its brightness."""

import time
from contextlib import contextmanager

import av
import cv2
import numpy as np
import pytest

from edge_emotion.capture.camera import opencv_reader
from edge_emotion.capture.camera.device import Camera
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.camera.opencv_reader import OpenCvReader
from edge_emotion.capture.camera.stream_decoder import StreamDecoder
from edge_emotion.capture.reconnector import Reconnector
from tests.support.devices import rtsp_camera
from tests.support.results import wait_for
from tests.support.streaming import HAPPY, streaming

RATE = 10
ENCODERS = {"h264": ("libx264", "x264-params"), "h265": ("libx265", "x265-params")}


def numbered(seconds):
    return [np.full((96, 128, 3), 40 + number, np.uint8) for number in range(seconds * RATE)]


def number_of(picture):
    return float(np.median(picture)) - 40


@contextmanager
def serving(folder, codec, pictures, key_seconds, joined_late=False):
    """Yields the URL. Whoever joins late has just missed a key frame."""
    encoder, option = ENCODERS[codec]
    tuning = f"keyint={key_seconds * RATE}:scenecut=0:bframes=0:log-level=none"
    with av.open(folder / "camera.mkv", "w") as file:
        video = file.add_stream(encoder, RATE, {"preset": "ultrafast", "crf": "12", option: tuning})
        video.codec_context.height, video.codec_context.width = pictures[0].shape[:2]
        frames = [av.VideoFrame.from_ndarray(picture, "bgr24") for picture in pictures]
        packets = [packet for frame in [*frames, None] for packet in video.encode(frame)]
        file.mux(packets[joined_late:])
    with rtsp_camera(f"filesrc location={folder}/camera.mkv ! matroskademux ! rtp{codec}pay") as port:
        yield f"rtsp://127.0.0.1:{port}/camera"


@pytest.mark.parametrize(("codec", "has_pyav"), [("h264", True), ("h265", True), ("h264", False)])
def test_the_first_picture_is_a_whole_one_from_the_next_key_frame(tmp_path, monkeypatch, codec, has_pyav):
    key_seconds = 3 if has_pyav else 7
    if not has_pyav:
        monkeypatch.setattr(opencv_reader, "find_spec", lambda _: None)
    opened = []
    with serving(tmp_path, codec, numbered(12), key_seconds, joined_late=True) as url:
        reconnector = Reconnector("camera", lambda: opened.append(Camera(CameraFinder(url))) or opened[-1])
        picture, *_ = wait_for(lambda: reconnector.check(time.monotonic()) or opened[0].frames.take())
        assert number_of(picture) == pytest.approx(key_seconds * RATE + 5, abs=7)
        reconnector.stop()
        assert reconnector.released(10)
    assert len(opened) == 1


def test_a_camera_whose_key_frame_is_8_seconds_away_is_waited_for_and_read(tmp_path, smile):
    noise = np.random.default_rng(0).integers(4, size=(7, 240, 320, 3), dtype=np.uint8)
    pictures = [cv2.add(cv2.resize(smile, (320, 240)), noise[number % 7]) for number in range(14 * RATE)]
    with (
        serving(tmp_path, "h264", pictures, 8, joined_late=True) as url,
        streaming("--camera", url, "--no-mic", "--allow-network") as until,
    ):
        assert until(lambda event: event.get("source") == "camera")["state"] == "ok"
        until(HAPPY)


def slowed(monkeypatch, kind, method):
    """To two thirds of the camera's rate."""
    fast = getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda *arguments: time.sleep(1.5 / RATE) or fast(*arguments))


def test_a_decoder_that_is_too_slow_drops_frames_and_goes_on_with_the_newest(tmp_path, monkeypatch):
    slowed(monkeypatch, StreamDecoder, "_decode")
    delays = []
    dropped = 0
    with serving(tmp_path, "h264", numbered(12), 1) as url:
        camera = Camera(CameraFinder(url))
        number = 0
        while number < 5 * RATE:
            picture, captured, replaced = wait_for(camera.frames.take)
            number = number_of(picture)
            delays.append(captured - number / RATE)
            dropped += replaced
        camera.stop()
        assert camera.released(10)
    assert max(delays) - min(delays) < 1, "it would be 2.5 s"
    assert dropped >= RATE


def test_without_pyav_a_decoder_that_is_too_slow_gives_the_connection_up(tmp_path, monkeypatch):
    monkeypatch.setattr(opencv_reader, "find_spec", lambda _: None)
    slowed(monkeypatch, OpenCvReader, "grab")
    with serving(tmp_path, "h264", numbered(12), 1) as url:
        camera = Camera(CameraFinder(url))
        assert camera.released(30)
    assert "late, so it is opened again" in camera.failure
