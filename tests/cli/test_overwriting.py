"""An output replaces only its own earlier output, unless --overwrite is given."""

import os
import signal
import subprocess
import sys
import wave
from contextlib import suppress

import cv2
import numpy as np
import pytest

from edge_emotion import EdgeEmotionError
from edge_emotion.cli.group import commands
from edge_emotion.outputs import kinds
from edge_emotion.outputs.marked.video import VideoWriter
from edge_emotion.outputs.saving import PendingFile, PendingFolder
from edge_emotion.pipeline.recording import DEMO
from tests.support.media import write_sound, write_video
from tests.support.results import run, wait_for

RELEASED_LOG = os.path.join(os.path.dirname(__file__), "../released/0.1.0/log")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def study(tmp_path, smile, monkeypatch):
    """The current folder, with a photo and its manifest."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").mkdir()
    cv2.imwrite("a/x.jpg", smile)
    (tmp_path / "m.csv").write_text("path,label\na/x.jpg,happy\n")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "analyze a --table",
        "analyze a --utterances",
        "analyze a --plot",
        "evaluate m.csv --scores",
        "evaluate m.csv --report",
        "evaluate m.csv --answers",
        "adapt m.csv --output",
        pytest.param(f"report {RELEASED_LOG} --html", id="report --html"),
        pytest.param(f"report {RELEASED_LOG} --csv", id="report --csv"),
        "doctor --report",
        "reply Hello --audio",
        "reply Hello --video",
    ],
)
def test_no_command_replaces_a_file_of_the_users(study, command):
    name = {"--plot": "a/mine.png", "--audio": "mine.wav"}.get(command.split()[-1], "mine.mp4")
    (study / name).write_text("A day's work")
    before = contents(study)
    done = run(*command.split(), name)
    assert (done.returncode, done.stdout, contents(study)) == (1, "", before)
    assert f"{name} is already there" in done.stderr and "--overwrite" in done.stderr


@pytest.mark.parametrize("name", ["analyze", "evaluate", "adapt", "report", "doctor", "reply"])
def test_each_command_that_writes_has_the_flag(name):
    assert "overwrite" in [option.name for option in commands.get_command(None, name).params]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "analyze a --table t.csv --utterances u.csv --plot a/p.png --annotate a/marked",
        "evaluate m.csv --scores s.csv --report r.html --answers r.json",
        f"report {RELEASED_LOG} --html r.html --csv r.csv",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_second_run_replaces_its_own_outputs_and_does_not_read_them(study, smile, command):
    write_video(study / "a/v.flv", [smile] * 3)
    first = run(*command.split())
    files = set(contents(study))
    second = run(*command.split())
    assert (second.returncode, len(second.events), set(contents(study))) == (0, len(first.events), files)


@pytest.mark.slow
def test_a_marked_copy_replaces_only_a_copy_of_the_same_recording(study, smile, neutral):
    for day, picture in (("day1", smile), ("day2", neutral)):
        (study / day).mkdir()
        write_video(study / day / "cam.mp4", [picture] * 3)
    assert run("analyze", "day1", "--annotate", "marked").returncode == 0
    cv2.imwrite("a/x.png", neutral)
    before = contents(study)
    for refused in (["day2", "--annotate", "marked"], ["a/x.jpg", "--annotate", "a"]):
        done = run("analyze", *refused)
        assert (done.returncode, done.stdout, contents(study)) == (1, "", before)
    assert run("analyze", "day2", "--annotate", "marked", "--overwrite").returncode == 0
    assert kinds.marked_copy("day2/cam.mp4").describes("marked/cam.mp4")


def test_a_table_is_no_longer_ours_once_someone_adds_a_column(tmp_path):
    kind = kinds.table("table", ["path", "start", "end", "label", "text"])
    headers = {"path,start,end,label": True, "path,start,end,label,my rating": False, "path,label": False}
    for header, is_ours in headers.items():
        (tmp_path / "t.csv").write_bytes(f"{header}\r\n".encode())
        assert kind.describes(str(tmp_path / "t.csv")) == is_ours


def test_a_file_that_comes_during_the_work_is_kept_and_an_empty_one_is_not(tmp_path):
    (path := tmp_path / "site.json").touch()
    with PendingFile(str(path), kinds.ADAPTATION) as file:
        path.write_text("mine")
        with pytest.raises(EdgeEmotionError, match="already there"):
            file.save("new")
    assert contents(tmp_path) == {path: b"mine"}


def test_a_stamped_picture_and_sound_hold_what_they_held(tmp_path, smile):
    stamped = kinds.stamped_png(cv2.imencode(".png", smile)[1].tobytes(), kinds.PLOT)
    assert np.array_equal(cv2.imdecode(np.frombuffer(stamped, np.uint8), cv2.IMREAD_UNCHANGED), smile)
    path = write_sound(tmp_path / "a.wav", np.zeros(1600, np.float32))
    path.write_bytes(kinds.stamped_wav(path.read_bytes(), kinds.SPOKEN_REPLY))
    with wave.open(str(path)) as sound:
        assert (sound.getnframes(), kinds.SPOKEN_REPLY.describes(str(path))) == (1600, True)


def test_a_writer_that_is_killed_leaves_no_partial_file(tmp_path):
    with PendingFolder(str(tmp_path)) as folder:
        folder.begin("faces.mp4", kinds.PLOT)
        folder.write(bytes(1_000_000))  # More than a pipe holds, so the writer has begun the file.
        folder._child.kill()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", [KeyboardInterrupt, EdgeEmotionError])
def test_an_interrupt_or_a_full_disk_while_a_video_is_written_prints_no_traceback(fault, capfd):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.

    class Failing:
        def write(self, content):
            if fault is not KeyboardInterrupt:
                raise fault
            signal.raise_signal(signal.SIGINT)
            return len(content)

        def seek(self, *_):
            return 0

        tell = seek

    writer = VideoWriter(Failing(), (320, 240), 30.0, with_sound=False)
    with pytest.raises(fault):
        for number, noise in enumerate(np.random.default_rng(0).integers(0, 255, (5, 240, 320, 3), np.uint8)):
            writer.add_picture(noise, number / 30)
        writer.finish()
    with suppress(KeyboardInterrupt):
        writer.abandon()
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_stopping_every_process_of_the_command_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "edge_emotion", "analyze", DEMO, "--annotate", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:

        def children():
            with open(f"/proc/{process.pid}/task/{process.pid}/children") as listed:
                return [int(each) for each in listed.read().split()]

        wait_for(lambda: len(children()) > 1)  # The writer, and then the decoder.
        for each in (process.pid, *children()):
            os.kill(each, signal.SIGTERM)
        assert process.communicate()[1].strip() == "Aborted!"
    assert list(tmp_path.iterdir()) == []
