"""The library inside someone else's program."""

import gc
import os
import subprocess
import sys
import time
from contextlib import suppress

import cv2
import numpy as np
import pytest

from edge_emotion import Reading, stream
from edge_emotion.api import streaming
from edge_emotion.api.streaming import Stream, open_loop
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.pipeline import pacing
from edge_emotion.settings.loading import load_settings
from edge_emotion.tracking.tracker import Tracker
from tests.support.devices import mjpeg_camera
from tests.support.pulled import words_store  # noqa: F401
from tests.support.results import run, wait_for


def host(program, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "EDGE_EMOTION_QUIET_RUNTIME"}
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
    assert done.returncode == 0, done.stderr
    return done


THREADED_HOST = """
import csv, logging, os, signal, sys, threading, time, warnings
from concurrent.futures import ThreadPoolExecutor
import av, cv2, numpy, onnxruntime, edge_emotion

def state():
    return dict(
        environment=dict(os.environ), folder=os.getcwd(), csv=csv.field_size_limit(), numpy=numpy.geterr(),
        threads=cv2.getNumThreads(), av=av.logging.get_level(), logging=list(logging.root.handlers),
        signals=[signal.getsignal(number) for number in signal.valid_signals()],
    )

def streams():
    return sys.stdout, sys.stderr, os.fstat(1).st_ino, os.fstat(2).st_ino

before, own, seen = state(), streams(), set()
with ThreadPoolExecutor(2) as pool:
    jobs = [pool.submit(edge_emotion.analyze, sys.argv[1]) for _ in range(4)]
    jobs += [pool.submit(edge_emotion.read_text, "What a day", min_confidence=each) for each in (0.1, 0.2)]
    while not all(job.done() for job in jobs):
        seen.add(streams())
        time.sleep(0.0002)
    [job.result() for job in jobs]
assert seen == {own}, "a stream was redirected, if only for a moment"
assert state() == before, [name for name, value in state().items() if value != before[name]]
print("still here")
print("still here", file=sys.stderr)
"""


@pytest.mark.slow
def test_calls_from_several_threads_leave_the_hosts_streams_and_settings_alone(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), smile)
    done = host(THREADED_HOST, tmp_path / "a.png")
    assert done.stdout == "still here\n"
    assert done.stderr.endswith("still here\n")


@pytest.mark.slow
def test_the_command_owns_its_process_and_hides_the_runtimes_greeting(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), smile)
    done = run("analyze", tmp_path / "a.png")
    assert done.events[0]["label"] == "happy"
    assert "XNNPACK" not in done.stderr


class Clock:
    """It moves only when someone sleeps."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize("seconds", [0.05, 0.2, 0.5, 1.5])
def test_a_slow_reader_gets_readings_made_from_the_newest_frames(monkeypatch, seconds):
    clock = Clock()
    looked = []
    look = FaceReader.look
    monkeypatch.setattr(streaming, "time", clock)
    monkeypatch.setattr("edge_emotion.pipeline.recording.Pace", lambda *given, **_: pacing.Pace(*given, clock))
    monkeypatch.setattr(FaceReader, "look", lambda *given: looked.append(given[2]) or look(*given))
    ages = []
    with stream(demo=True, realtime=True, mic=False, duration=2 + 3 * seconds) as events:
        for event in events:
            if isinstance(event, Reading):
                ages.append(clock.now - min(event.time, looked[-1]))
            if looked and event.type in ("reading", "status"):
                clock.sleep(seconds)
    assert len(ages) >= 3
    assert max(ages[:-1]) < 0.15, "the last is made after the file's last frame"
    assert seconds > 0.1 or len(ages) == 22, "a reader who keeps up loses nothing"


def serve_a_clock(handler):
    """Each picture shows the time at which it was taken, in milliseconds, as 40 black or white bars."""
    handler.send_response(200)
    handler.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
    handler.end_headers()
    with suppress(ConnectionError):
        while True:
            bits = round(1000 * time.monotonic()) >> np.arange(40) & 1
            jpeg = cv2.imencode(".jpg", np.tile(np.repeat(255 * bits.astype(np.uint8), 8), (120, 1)))[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            handler.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / 30)


def ages_of_readings(monkeypatch, reader_seconds, count):
    """How old the picture behind each reading is when a reader who takes this long gets it."""
    shown, behind, ages = [], {}, []
    update = Tracker.update
    monkeypatch.setattr(Tracker, "update", lambda self, tick: behind.update({tick: shown[-1:]}) or update(self, tick))

    def read_the_clock(grey):
        shown.append((grey[60, 4::8] > 128) @ 2 ** np.arange(40))

    with mjpeg_camera(np.zeros((8, 8, 3), np.uint8)) as camera:
        camera.serve = serve_a_clock
        settings = load_settings(camera=camera.url, mic=False, detect_hz=15, duration=60)
        with Stream(open_loop(settings, viewfinder=read_the_clock)) as events:
            for event in events:
                if isinstance(event, Reading) and behind[event.time]:
                    ages.append(time.monotonic() - behind[event.time][0] / 1000)
                    if len(ages) == count:
                        return ages
                    time.sleep(reader_seconds)
    raise AssertionError("too few readings came")


@pytest.mark.slow
def test_a_slow_reader_of_a_camera_gets_pictures_taken_after_it_asked(monkeypatch):
    assert np.median(ages_of_readings(monkeypatch, 0.5, 7)) < 0.5


def test_a_slow_reader_of_a_file_that_is_not_paced_loses_nothing(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(streaming, "time", clock)
    with stream(demo=True, duration=1) as events:
        assert [clock.sleep(5) or event.type for event in events].count("reading") == 10


@pytest.mark.slow
@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_a_live_stream_that_is_dropped_releases_its_camera(smile, in_a_cycle):
    with mjpeg_camera(cv2.resize(smile, (160, 120))) as camera:
        events = stream(camera=camera.url, mic=False)
        next(events)
        assert camera.viewers
        if in_a_cycle:
            events.on(Reading, lambda _, events=events: events.close())
        del events
        if in_a_cycle:
            gc.collect()
        wait_for(lambda: not camera.viewers)


FORKING_HOST = """
import os, signal, sys
import numpy as np
import edge_emotion

sound = np.zeros(1600, np.float32)
plain = edge_emotion.Recognizer()
with_words = edge_emotion.Recognizer(words=True, store=sys.argv[1])
events = edge_emotion.stream(demo=True, duration=0.2)
if os.fork() == 0:
    signal.alarm(30)
    plain.push_audio(sound, 16000, 0)
    for call in (lambda: with_words.push_audio(sound, 16000, 0), with_words.flush, lambda: next(events)):
        try:
            call()
        except edge_emotion.EdgeEmotionError as error:
            print(error)
    sys.exit()
assert os.wait()[1] == 0, "the child did not end cleanly"
with_words.push_audio(sound, 16000, 0)
assert "reading" in [event.type for event in events]
"""


@pytest.mark.slow
def test_after_a_fork_what_needs_threads_gives_an_error_and_the_parent_goes_on(words_store):  # noqa: F811
    assert host(FORKING_HOST, words_store).stdout.count("after the fork") == 3
