import os
import pty
import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests.support.media import write_sound
from tests.support.results import COMMAND, of_type, run


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment, shown = {**os.environ, "TERM": "xterm", "COLUMNS": "100", "LINES": "30", "NO_COLOR": "1"}, b""
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # The terminal has closed.
            os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


def test_a_pipe_gets_json_lines_and_nothing_else():
    done = run("stream", "--demo", "--duration", 3)
    assert done.returncode == 0
    assert len(done.events) == len(done.stdout.splitlines())
    assert len(of_type(done.events, "reading")) == 30
    assert "synthetic" in done.stderr


def test_a_terminal_gets_the_live_view():
    shown = on_a_terminal("stream", "--demo", "--duration", "2", "--no-realtime")
    assert all(word in shown for word in ("p1", "neutral", "surprise", "fps", "latency", "mic", "synthetic"))


def test_a_closed_pipe_ends_the_stream_quietly():
    command = [*COMMAND, "stream", "--demo", "--realtime"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read().count("\n") <= 1, "nothing but the notice"
    assert process.returncode == 0


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "stream", "--demo"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("stream --camera /no/camera --no-mic", 1, "stream --demo"),
        ("stream --input /no/file.mp4", 1, "No such file"),
        ("stream --demo --models /no/folder", 1, "manifest.json"),
        ("stream --no-camera --no-mic", 2, "nothing to read"),
        ("stream --camera 0 --no-camera", 2, "together"),
        ("stream --demo --duration -1", 2, "duration must be"),
        ("stream --config /no/file.toml", 2, "cannot be read"),
        ("analyze", 2, "PATH"),
    ],
)
def test_failures_and_wrong_usage_have_their_own_exit_status(arguments, code, said):
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (code, "")
    assert said in done.stderr


def test_analyze_walks_folders_and_goes_on_after_a_bad_file(smile, speech, tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "a.mp4").write_bytes(b"")
    cv2.imwrite(str(tmp_path / "b.JPG"), smile)
    cv2.imwrite(str(tmp_path / "c.png"), np.zeros_like(smile))
    write_sound(tmp_path / "deeper/d.wav", speech)
    write_sound(tmp_path / "deeper/e.wav", 0 * speech)
    for other in ("notes.txt", "._b.JPG"):
        (tmp_path / other).write_text("not media")
    done = run("analyze", tmp_path)
    bad, face, wall, voice, silence = done.events
    assert (done.returncode, bad["type"], bad["path"]) == (1, "error", str(tmp_path / "a.mp4"))
    assert (face["label"], face["faces"], face["voice"]) == ("happy", 1, None)
    assert (wall["label"], wall["scores"], wall["reason"]) == (None, None, "no_face")
    assert (voice["face"], voice["voice"]["weight"]) == (None, 1)
    assert (silence["label"], silence["scores"], silence["reason"]) == (None, None, "no_speech")


def test_cropped_reads_a_crop_but_not_a_blank(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), cv2.resize(smile[190:390, 220:420], (48, 48), interpolation=cv2.INTER_AREA))
    cv2.imwrite(str(tmp_path / "b.png"), np.full((48, 48), 128, np.uint8))
    assert [each["label"] for each in run("analyze", "--cropped", tmp_path).events] == ["happy", None]


def test_analyze_on_a_terminal_shows_progress_and_keeps_names_as_text(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "[red]\x1b]0;x\x07.png"), smile)
    shown = on_a_terminal("analyze", tmp_path)
    assert "Analyzing" in shown
    assert r"[red]\x1b]0;x\x07.png" in shown


def test_ctrl_c_during_a_finalizer_is_not_lost():
    program = """
import signal
from edge_emotion.cli.main import main
from edge_emotion.pipeline.loop import Loop
class Interrupts:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
step = Loop.step
Loop.step = lambda self: [Interrupts(), step(self)][1]
main()
"""
    done = subprocess.run([sys.executable, "-c", program, "stream", "--demo"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr, '"reading"' in done.stdout) == (0, False, False)
