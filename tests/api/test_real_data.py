"""Floors a little under the figures in the model card, on `valid`, so that nothing is ever tuned to `test`."""

import csv

import numpy as np
import pytest

from edge_emotion import stream
from edge_emotion.api.analysis import Analyzer
from edge_emotion.settings import Settings
from tests.support.results import of_type, people


def analyzed(manifest, wanted=lambda row: row["label"], split="valid", cropped=False, every=1):
    with manifest.open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["split"] == split and wanted(row)][::every]
    analyzer = Analyzer(Settings())
    return [(row.get("label"), analyzer.analyze(manifest.parent / row["path"], cropped)) for row in rows]


def right(results):
    return np.mean([label == summary.label for label, summary in results])


def test_face_crops(data):
    assert right(analyzed(data / "faces/ferplus.csv", cropped=True)) > 0.85


def test_portraits(data):
    results = analyzed(data / "faces/portraits.csv", lambda row: row["label"] in ("happy", "neutral"))
    assert np.mean([summary.faces == 1 for _, summary in results]) > 0.97
    assert right(results) > 0.72


def test_empty_rooms_get_no_label(data):
    results = analyzed(data / "scenes/images.csv", lambda row: row["truth"] == "no_faces")
    assert {summary.label for _, summary in results} == {None}


def test_voices(data):
    assert right(analyzed(data / "voices/emotion.csv", every=2)) > 0.65


def test_strangers_who_talk_are_read_better_by_both_channels_than_by_either(data):
    """Nothing was trained on this corpus."""
    results = analyzed(data / "talking/emotion.csv", lambda row: row["corpus"] == "javanese")
    alone = [right([(label, getattr(summary, name)) for label, summary in results]) for name in ("face", "voice")]
    assert right(results) > max(*alone, 0.45)


def test_noise_gets_no_label(data):
    """This manifest has no `valid`; the model saw most of these, so this guards the code around it."""
    results = analyzed(data / "voices/noise.csv", lambda row: True, split="train", every=2)
    assert np.mean([summary.label is not None for _, summary in results]) < 0.03


@pytest.mark.parametrize("acted", ["ANG", "DIS", "FEA", "HAP", "NEU", "SAD"])
def test_an_actor_is_one_person_with_face_and_voice(data, acted):
    with stream(input=data / f"clips/cremad/1001_DFA_{acted}_XX.flv") as events:
        found = people(events)
    assert {person.id for person in found} == {"p1"}
    assert any(person.face and person.voice for person in found)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("head-pose-face-detection-female.mp4", 1),
        ("head-pose-face-detection-male.mp4", 1),
        ("head-pose-face-detection-female-and-male.mp4", 2),
        *((f"{word}.mkv", 1) for word in ("again", "book", "help", "sorry", "thanks", "yes")),
    ],
)
def test_people_keep_their_ids_through_head_turns_and_hands(data, name, count):
    with stream(input=data / "clips/webcam" / name) as events:
        assert len(of_type(events, "enter")) == count
