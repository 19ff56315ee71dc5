"""A decoder's crash costs one file, and the decoder's process is a good guest."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_emotion import InputError, analyze
from edge_emotion.capture.files import isolation
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.pipeline.recording import DEMO
from tests.support.results import run

CRASHING_DECODER = """
import ctypes, sys
if sys.argv[0] == "-c" and "decoder_process" in " ".join(sys.orig_argv):
    import av
    real_open = av.open
    def open_or_crash(file, *arguments, **options):
        if b"CRASH" in file.read_at(0, 100):
            ctypes.string_at(0)
        return real_open(file, *arguments, **options)
    av.open = open_or_crash
"""
"""No file is known that still crashes a decoder, so this makes a real segmentation fault of one with a mark."""


def waiting():
    return [each._child for each in isolation._idle[os.getpid()]]


@pytest.fixture(autouse=True)
def no_decoder_waits():
    isolation.stop_decoders()
    yield
    isolation.stop_decoders()


@pytest.fixture
def picture(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "smile.png"), smile)
    return tmp_path / "smile.png"


@pytest.fixture
def folder(picture, tmp_path, monkeypatch):
    """Three pictures, the second of which crashes the decoder."""
    (tmp_path / "sitecustomize.py").write_text(CRASHING_DECODER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    happy = tmp_path / "corpus/happy"
    happy.mkdir(parents=True)
    for name, content in (("a", picture.read_bytes()), ("b", b"CRASH"), ("c", picture.read_bytes())):
        (happy / f"{name}.png").write_bytes(content)
    return happy


@pytest.mark.slow
def test_a_crash_costs_analyze_that_file_alone_under_the_lock_down(folder):
    done = run("analyze", folder, "--privacy", "local")
    first, second, third = done.events
    assert (done.returncode, first["label"], third["label"]) == (1, "happy", "happy")
    assert "b.png made the decoder crash (Segmentation fault)" in second["message"]


@pytest.mark.slow
def test_a_crash_costs_evaluate_that_row_alone(folder):
    (result,) = run("evaluate", folder.parent).events
    assert (result["n"], result["war"]) == (2, 1)
    assert "b.png made the decoder crash" in result["unreadable"][0]["message"]


@pytest.mark.slow
def test_a_host_with_threads_outlives_a_crash_and_keeps_its_streams(folder):
    def outcome(path):
        try:
            return analyze(path).label
        except InputError as error:
            return Path(str(error).split()[0]).name

    streams = [os.fstat(descriptor).st_ino for descriptor in (0, 1, 2)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(outcome, 2 * sorted(folder.iterdir()))) == 2 * ["happy", "b.png", "happy"]
    assert [os.fstat(descriptor).st_ino for descriptor in (0, 1, 2)] == streams


def test_a_crash_in_the_middle_of_a_file_names_it():
    isolation.start_decoder()
    (child,) = waiting()
    with MediaFile(DEMO, isolated=True) as file:
        child.send_signal(signal.SIGSEGV)
        with pytest.raises(InputError, match=r"demo\.mp4 made the decoder crash"):
            list(file)


def test_a_file_is_not_blamed_for_a_process_that_ended_while_it_waited(picture):
    analyze(picture)
    (child,) = waiting()
    child.kill()
    child.wait()
    assert analyze(picture).label == "happy"


def test_one_process_reads_file_after_file_and_is_locked_down(picture, tmp_path):
    analyze(picture)
    (child,) = waiting()
    (tmp_path / "notes.mp4").write_text("some notes")
    with pytest.raises(InputError):
        analyze(tmp_path / "notes.mp4")
    analyze(picture)
    assert waiting() == [child]

    def filters(pid):
        return int(Path(f"/proc/{pid}/status").read_text().partition("Seccomp_filters:")[2].split()[0])

    assert filters(child.pid) > filters(os.getpid())


def test_closing_a_file_early_ends_its_process():
    isolation.start_decoder()
    (child,) = waiting()
    with MediaFile(DEMO, isolated=True) as file:
        next(iter(file))
    assert child.returncode is not None
    assert not waiting()


@pytest.mark.slow
def test_a_video_gives_the_same_packets_either_way():
    with MediaFile(DEMO) as direct, MediaFile(DEMO, isolated=True) as isolated:
        for one, other in zip(direct, isolated, strict=True):
            assert one.time == other.time
            if isinstance(one, Frame):
                assert np.array_equal(one.grey(), other.grey())
            else:
                assert np.array_equal(one.samples, other.samples)


def test_a_hosts_default_timeout_for_sockets_changes_nothing(picture):
    socket.setdefaulttimeout(1e-6)
    try:
        assert analyze(picture).label == "happy"
    finally:
        socket.setdefaulttimeout(None)


@pytest.mark.parametrize("executable", ["", "/opt/kiosk/frozen-app", "/gone/python3"])
def test_a_host_that_cannot_start_python_reads_the_file_itself(picture, monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert analyze(picture).label == "happy"
    assert not waiting()


def test_the_decoders_process_does_without_the_large_libraries():
    program = "import sys, edge_emotion.capture.files.decoder_process; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "av" in loaded
    assert not {"numpy", "cv2", "onnxruntime"}.intersection(loaded)


def test_a_video_is_read_without_the_picture_libraries():
    program = (
        "import sys; from edge_emotion.pipeline.recording import DEMO, MediaFile;"
        "next(iter(MediaFile(DEMO))); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "av" in loaded
    assert not {"PIL", "pillow_heif"}.intersection(loaded)
