"""`analyze --out`: a folder of results that a later run, or another machine, goes on with."""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from edge_emotion.batch.names import result_names
from tests.support.media import write_sound, write_video
from tests.support.results import COMMAND, run, wait_for

pytestmark = pytest.mark.slow
ENDINGS = [".frames.csv", ".json", ".png", ".utterances.csv"]


@pytest.fixture
def clips(tmp_path, smile, speech):
    (tmp_path / "clips/day1").mkdir(parents=True)
    write_video(tmp_path / "clips/a.mp4", [cv2.resize(smile, (320, 240))] * 4)
    write_sound(tmp_path / "clips/day1/b.wav", speech[8_000:32_000])
    return tmp_path / "clips"


def written(folder):
    return {str(file.relative_to(folder)): file.stat().st_mtime_ns for file in folder.rglob("[!.]*.*")}


def test_a_second_run_reads_only_what_has_changed_and_still_gives_the_whole_table(clips, tmp_path, speech):
    out = tmp_path / "out"
    (clips / "bad.mp4").write_text("no video")
    first = run("analyze", clips, "--out", out, "--jobs", 2)
    assert (first.returncode, [event["type"] for event in first.events]) == (1, ["summary", "error", "summary"])
    before = written(out)
    assert sorted(before) == [name + ending for name in ("a", "day1/b") for ending in ENDINGS]

    write_sound(clips / "day1/b.wav", speech[16_000:48_000])
    second = run("analyze", clips, "--out", out, "--table", tmp_path / "all.csv")
    assert second.events[0] == first.events[0]
    assert second.events[2] != first.events[2]
    assert {name[0] for name, time in written(out).items() if time != before[name]} == {"d"}
    assert (tmp_path / "all.csv").read_bytes() == (out / "a.frames.csv").read_bytes()

    third = run("analyze", clips / "a.mp4", "--out", out, "--min-confidence", 1)
    assert json.loads((out / "a.json").read_text())["label"] is third.events[0]["label"] is None


def test_no_file_of_someone_elses_and_no_edited_annotation_is_replaced(clips, tmp_path):
    out = tmp_path / "out"
    (out / "day1").mkdir(parents=True)
    (out / "day1/b.json").write_text('{"mine": 1}')
    assert "b.json is not a summary" in run("analyze", clips, "--out", out, "--export", "elan").stderr
    (out / "a.eaf").write_text("a week of work")
    shutil.copy(clips / "day1/b.wav", clips / "a.wav")
    assert "of another recording" in run("analyze", clips / "a.wav", "--out", out).stderr
    assert "a.eaf has been changed" in run("analyze", clips / "a.mp4", "--out", out, "--min-confidence", 1).stderr
    assert [(out / name).read_text() for name in ("a.eaf", "day1/b.json")] == ["a week of work", '{"mine": 1}']


def test_a_run_that_is_killed_keeps_what_was_done_and_leaves_no_claim_behind(clips, tmp_path, speech):
    out = tmp_path / "out"
    write_sound(clips / "long.wav", speech.repeat(2))
    with subprocess.Popen([*COMMAND, "analyze", clips, "--out", out, "--jobs", "2"], stdout=subprocess.PIPE) as process:
        wait_for((out / "a.json").exists)
        process.kill()
        process.stdout.read()  # It ends when the workers have.
    done = written(out)["a.json"]
    assert run("analyze", clips, "--out", out).returncode == 0
    assert (written(out)["a.json"], len(written(out))) == (done, 3 * len(ENDINGS))


def test_the_manuals_dask_cluster_shares_one_folder_and_reads_each_file_once(clips, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    page = (Path(__file__).parents[2] / "docs/recordings.md").read_text("utf-8")
    (program,) = (block for block in re.findall(r"(?s)```python\n(.*?)```", page) if "dask" in block)
    local = "n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None"
    program = program.replace('"tcp://scheduler:8786"', local).replace("/shared", str(tmp_path))
    program = program.replace('"edge-emotion"', ", ".join(map(repr, COMMAND)))
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    skipped = re.findall(r"(\d) of 2 files were done already", done.stdout)
    assert sum(map(int, skipped)) == 2
    assert len(written(tmp_path / "results")) == 2 * len(ENDINGS)


def test_pympi_and_pyannote_read_the_exports_as_the_table_has_them(tmp_path, speech):
    pympi = pytest.importorskip("pympi")
    load_rttm = pytest.importorskip("pyannote.database.util").load_rttm
    clip = write_sound(tmp_path / "my <clip>.wav", speech)
    run("analyze", clip, "--out", tmp_path, "--export", "elan", "--export", "textgrid", "--export", "rttm")
    with open(tmp_path / "my <clip>.utterances.csv", newline="") as table:
        rows = [(float(row["start"]), float(row["end"]), row["label"]) for row in csv.DictReader(table)]
    assert rows
    elan = pympi.Eaf(str(tmp_path / "my <clip>.eaf"))
    assert set(elan.get_tier_names()) == {"p1 speech", "p1 emotion"}
    assert [
        (start / 1000, end / 1000, text) for start, end, text in elan.get_annotation_data_for_tier("p1 speech")
    ] == rows
    grid = pympi.TextGrid(str(tmp_path / "my <clip>.TextGrid"))
    assert [interval for interval in grid.get_tier("p1 speech").get_intervals() if interval[2]] == rows
    turns = load_rttm(tmp_path / "my <clip>.rttm")["my_<clip>"].itertracks(yield_label=True)
    assert [(span.start, round(span.end, 3), who) for span, _, who in turns] == [(*row[:2], "p1") for row in rows]


def test_recordings_with_like_names_get_names_of_their_own():
    found_in = {"x/a.mp4": "x", "x/A.wav": "x", "x/b.mp4": "x", "y/b.mp4": "y", "x/sub/b.mp4": "x", "c.mp4": ""}
    assert list(result_names(found_in).values()) == ["a.mp4", "A.wav", "x/b", "y/b", "sub/b", "c"]
