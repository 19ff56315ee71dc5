"""Cuts, and a microphone for each person."""

import cv2
import numpy as np
import pytest

from edge_emotion import analyze, analyze_frames, analyze_utterances
from edge_emotion.capture.files.media_file import MediaFile
from tests.support.media import write_video


def pictures(path, first, count):
    with MediaFile(path, sound=False) as file:
        return [frame.colour() for frame in file][first : first + count]


@pytest.mark.parametrize(("second", "ids"), [("s29_pwiazn", ["p1"]), ("s23_bgws7a", ["p1", "p2"])])
def test_after_a_cut_to_another_person_nothing_is_carried_over(data, tmp_path, second, ids):
    frames = [each for name in ("s29_bgiq6n", second) for each in pictures(data / f"everyday/grid/{name}.mkv", 10, 21)]
    rows = list(analyze_frames(write_video(tmp_path / "cut.mp4", frames, list(np.arange(42) / 25))))
    assert {row["id"] for row in rows if row["frame"] < 21} == {"p1"}
    assert {row["id"] for row in rows if row["frame"] >= 21} == {ids[-1]}


def test_a_face_that_is_covered_and_shown_again_is_no_cut(tmp_path, neutral, smile):
    covered = neutral.copy()
    covered[100:420, 180:460] = 90
    frames = [cv2.resize(each, (320, 240)) for each in [neutral] * 5 + [covered] * 30 + [smile] * 5]
    assert [each.id for each in analyze(write_video(tmp_path / "a.mp4", frames)).participants] == ["p1"]


def test_the_rows_of_frames_are_evenly_spaced(tmp_path, smile):
    clip = write_video(tmp_path / "a.mp4", [cv2.resize(smile, (320, 240))] * 20, list(np.arange(20) / 25))
    assert [row["frame"] for row in analyze_frames(clip)] == list(range(0, 20, 2))


def test_each_channel_is_one_person_even_when_they_talk_at_once_or_the_other_microphone_hears_them(speech):
    said = speech[12_000:44_000]
    clean = np.zeros((16_000 * 10, 2), np.float32)
    for channel, start in ((1, 0.5), (0, 2.8), (1, 7.0), (0, 7.7)):
        clean[round(16_000 * start) :, channel][: len(said)] = said
    heard = clean + 0.2 * clean[:, ::-1]
    rows = sorted(analyze_utterances(heard, sample_rate=16_000, speaker_channels=True), key=lambda row: row["start"])
    assert [row["id"] for row in rows] == ["p2", "p1", "p2", "p1"]
    assert [row["start"] for row in rows] == pytest.approx([0.5, 2.8, 7.0, 7.7], abs=0.2)
    assert all(80 < row["pitch_hz"] < 300 and row["voice_neutral"] == row["neutral"] for row in rows)
