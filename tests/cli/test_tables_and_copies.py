import csv
import shutil

import cv2
import numpy as np
import pytest

from edge_emotion import EdgeEmotionError, analyze_frames
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.outputs import kinds
from edge_emotion.outputs.cells import csv_text
from edge_emotion.outputs.marked.video import VideoWriter
from edge_emotion.outputs.plot import COLOURS
from edge_emotion.outputs.saving import PendingFile, PendingFolder
from edge_emotion.pipeline.recording import DEMO
from tests.support.media import write_video
from tests.support.results import run


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_media(path):
    """Every tenth picture, the time of each frame, and the sound's packets."""
    pictures, times, sounds = [], [], []
    with MediaFile(path) as file:
        for packet in file:
            if not isinstance(packet, Frame):
                sounds.append(packet)
                continue
            if len(times) % 10 == 0:
                pictures.append(packet.colour())
            times.append(packet.time)
    return pictures, times, sounds


def pixels_of(picture, label):
    return int((np.abs(picture.astype(int) - COLOURS[label]).max(2) < 30).sum())


def loudest_moment(sounds):
    loudest = max(sounds, key=lambda sound: np.abs(sound.samples).max())
    return loudest.time + np.abs(loudest.samples).max(1).argmax() / loudest.sample_rate


@pytest.mark.slow
def test_a_marked_video_keeps_its_frames_colour_sound_and_mask_under_the_lock_down(tmp_path):
    outputs = ["--annotate", tmp_path / "marked", "--utterances", tmp_path / "u.csv"]
    done = run("analyze", DEMO, *outputs, "--mask", "0,0,0.2,0.2")
    assert done.returncode == 0
    assert done.events == run("analyze", DEMO, "--mask", "0,0,0.2,0.2").events
    before, times, sound = read_media(DEMO)
    after, marked_times, marked_sound = read_media(tmp_path / "marked" / "demo.mp4")
    assert np.subtract(marked_times, marked_times[0]) == pytest.approx(np.subtract(times, times[0]), abs=0.002)
    assert loudest_moment(marked_sound) == pytest.approx(loudest_moment(sound), abs=0.06)
    assert max(np.abs(picture[:90, :120].astype(int) - 128).max() for picture in after) < 8
    assert np.abs(after[0][-20:].astype(int) - before[0][-20:]).mean() < 4
    assert pixels_of(after[21], "happy") > 1000 > 10 * pixels_of(after[1], "happy")
    assert [(row["id"], row["face_label"]) for row in read_table(tmp_path / "u.csv")] == [("p1", "neutral")] * 2


@pytest.mark.slow
def test_one_table_holds_all_files_and_no_copy_replaces_an_input_or_another_copy(tmp_path, smile, neutral):
    cv2.imwrite(str(tmp_path / "=a.png"), smile)
    cv2.imwrite(str(tmp_path / "=a.jpg"), neutral)
    write_video(tmp_path / "b.mp4", [smile])
    (tmp_path / "c.mp4").write_text("no video")
    inputs = {file: file.read_bytes() for file in tmp_path.iterdir()}
    done = run("analyze", "=a.png", "=a.jpg", "c.mp4", "b.mp4", "--annotate", ".", "--table", "t.csv", cwd=tmp_path)
    assert done.returncode == 1
    assert all(file.read_bytes() == content for file, content in inputs.items())
    made = {file.name for file in tmp_path.iterdir() if file not in inputs}
    assert made == {"=a-marked.png", "=a-marked-2.png", "b-marked.mp4", "t.csv"}
    assert pixels_of(cv2.imread(str(tmp_path / "=a-marked.png")), "happy") > 1000
    rows = read_table(tmp_path / "t.csv")
    assert [(row["path"], row["label"]) for row in rows] == [
        ("'=a.png", "happy"),
        ("'=a.jpg", "neutral"),
        ("b.mp4", "happy"),
    ]
    (in_python,) = analyze_frames(smile)
    assert list(in_python) == list(rows[0])
    assert float(rows[0]["AU12"]) == in_python["AU12"]


def test_a_marked_copy_is_turned_as_the_boxes_are(tmp_path, smile):
    cv2.imwrite(str(tmp_path / "a.png"), cv2.rotate(smile, cv2.ROTATE_90_COUNTERCLOCKWISE))
    run("analyze", tmp_path / "a.png", "--rotate", 90, "--annotate", tmp_path / "marked")
    marked = cv2.imread(str(tmp_path / "marked" / "a.png"))
    assert 0 < (marked != smile).any(2).mean() < 0.1


@pytest.mark.parametrize("flag", ["--annotate", "--table", "--utterances"])
def test_aggregate_mode_writes_nothing_of_one_file(tmp_path, flag):
    done = run("analyze", DEMO, "--privacy", "aggregate", flag, tmp_path / "out")
    assert (done.returncode, flag in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_table_never_replaces_an_input_that_was_found_in_a_folder(tmp_path):
    clip = shutil.copy(DEMO, tmp_path)
    done = run("analyze", tmp_path, "--table", clip)
    assert (done.returncode, "one of the inputs" in done.stderr) == (1, True)


def test_sound_stays_with_the_picture_across_a_gap_and_a_change_of_format(tmp_path):
    click = np.zeros((8000, 6), np.float32)
    click[4000:4020] = 0.9
    with open(tmp_path / "a.mp4", "wb") as file:
        writer = VideoWriter(file, (64, 48), 1.0, with_sound=True)
        writer.add_sound(Sound(np.zeros((44_100, 1), np.int16), 44_100, 0.0))
        writer.add_sound(Sound(click, 8000, 3.0))
        for second in range(4):
            writer.add_picture(np.zeros((48, 64, 3), np.uint8), second)
        writer.finish()
    _, times, sounds = read_media(tmp_path / "a.mp4")
    assert loudest_moment(sounds) - times[0] == pytest.approx(3.5, abs=0.06)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_text_that_a_spreadsheet_would_run_stays_text_and_numbers_stay_numbers(text):
    assert list(csv.reader([csv_text([[text, -0.5, None, 'a,"b"']])])) == [[f"'{text}", "-0.5", "", 'a,"b"']]


def test_an_unfinished_file_leaves_nothing_and_a_name_cannot_leave_the_folder(tmp_path):
    with PendingFolder(str(tmp_path / "in")) as folder:
        for name, finished in (("dropped", False), ("../kept", True), ("cut off", False)):
            folder.begin(name, kinds.PLOT)
            folder.write(b"content")
            if finished:
                folder.finish()
    assert [str(file.relative_to(tmp_path)) for file in sorted(tmp_path.rglob("*"))] == ["in", "in/kept"]


def test_a_full_disk_is_reported_while_a_long_table_is_written():
    with pytest.raises(EdgeEmotionError, match="No space"), PendingFile("/dev/full", kinds.PLOT) as file:
        for _ in range(1000):
            file.write("x" * 10_000)
