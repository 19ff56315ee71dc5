"""The recipes, from training to export, at the least effort and on made-up data."""

import csv
import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

import edge_emotion
from edge_emotion.events import LABELS
from edge_emotion.runtime.bundle import shipped_folder
from tests.support.media import write_sound, write_video
from tests.support.results import people

BUILT = ("expression", "gate", "voice", "fusion")
SPLITS = ("train", "valid")


def write_manifest(file, rows):
    with file.open("w", newline="") as lines:
        writer = csv.DictWriter(lines, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_voices(folder, speech, random):
    """Pieces of the demo's speech stand in for every kind of sound, with labels that mean nothing."""

    def clips(place, corpus, labels, speakers=2, **columns):
        rows = []
        for split, speaker in [*(("train", each) for each in range(speakers)), ("valid", speakers)]:
            for label in labels:
                path = f"{corpus}-{speaker}-{label}.wav"
                start = random.integers(8_000, 50_000)
                write_sound(folder / place / path, speech[start : start + 16_000])
                row = {"path": path, "label": label, "split": split, "speaker": f"{corpus}{speaker}", "corpus": corpus}
                rows.append({**row, **columns})
        return rows

    acted = clips("voices", "ravdess", LABELS, speakers=4)
    write_manifest(folder / "voices/emotion.csv", acted)
    write_manifest(folder / "voices/read.csv", clips("voices", "read", ["neutral"]))
    write_manifest(folder / "voices/noise.csv", clips("voices", "noise", [""], speakers=4))
    write_manifest(folder / "speech/emotion.csv", clips("speech", "cremad", LABELS, speakers=9))
    write_manifest(folder / "speech/plain.csv", clips("speech", "plain", ["neutral"]))
    write_manifest(folder / "speech/bursts.csv", clips("speech", "bursts", ["happy", "sad"], kind="amusement"))
    write_manifest(folder / "speech/music.csv", clips("speech", "music", [""]))
    write_manifest(folder / "everyday/natural.csv", clips("everyday", "avspeech", [""]))
    write_manifest(folder / "everyday/places.csv", clips("everyday", "place", [""]))
    write_sound(folder / "voices/rooms/room.wav", (random.normal(0, 0.2, 4000) * np.linspace(1, 0, 4000)).astype("f"))
    return acted


def write_faces(folder, picture, voices):
    small = cv2.resize(picture, (256, 192))
    cv2.imwrite(str(folder / "faces/photo.png"), small)
    cv2.imwrite(str(folder / "faces/crop.png"), small[78:154, 90:166])
    write_video(folder / "talking/clip.mp4", [small] * 2)
    crops = [{"path": "crop.png", "label": label, "split": split} for label in LABELS for split in SPLITS]
    write_manifest(folder / "faces/ferplus.csv", crops)
    photo = {"path": "../faces/photo.png", "split": "train"}
    write_manifest(folder / "faces/portraits.csv", [{**photo, "label": "happy"}])
    write_manifest(folder / "scenes/images.csv", [{**photo, "truth": "unlabelled"}])
    write_manifest(folder / "photos/genki.csv", [{**photo, "smile": 1}])
    talking = [{**row, "path": "clip.mp4", "audio": f"../voices/{row['path']}"} for row in voices]
    write_manifest(folder / "talking/emotion.csv", talking)


@pytest.fixture(scope="module")
def made_up_data(tmp_path_factory, speech, smile):
    folder = tmp_path_factory.mktemp("data")
    for place in ("voices/rooms", "speech", "everyday", "faces", "scenes", "photos", "talking"):
        (folder / place).mkdir(parents=True)
    write_faces(folder, smile, write_voices(folder, speech, np.random.default_rng(0)))
    return folder


def build(*arguments):
    from tools.build import build

    return CliRunner().invoke(build, [str(each) for each in arguments], catch_exceptions=False)


def test_a_tiny_build_gives_a_bundle_that_runs_and_says_how_it_was_made(torch, made_up_data, tmp_path, monkeypatch):
    monkeypatch.setattr("tools.voice.teacher.PRETRAINED", "openai/whisper-tiny")
    monkeypatch.setattr("tools.voice.teacher.LAYERS", (1, 2))
    bundle = tmp_path / "bundle"
    work = tmp_path / "work"
    try:
        done = build(*BUILT, "--tune", "--effort", 0.001, "--data", made_up_data, "--work", work, "--bundle", bundle)
    finally:
        torch.set_flush_denormal(False)
    assert done.exit_code == 0, done.output

    built, shipped = (json.loads((each / "manifest.json").read_text())["models"] for each in (bundle, shipped_folder()))
    for name in BUILT:
        assert built[name]["files"]["onnx"] != shipped[name]["files"]["onnx"]
        assert (built[name]["provenance"]["effort"], built[name]["provenance"]["seed"]) == (0.001, 0)
        assert built[name]["provenance"]["command"] == f"python -m tools.build {' '.join(BUILT)} --effort 0.001 --tune"
    assert [each.name for each in work.iterdir()] == ["effort-0.001"], "a full run must find no checkpoint"
    for backend in ("onnxruntime", "litert"):
        with edge_emotion.stream(demo=True, duration=2, models=bundle, backend=backend) as events:
            assert any(person.face for person in people(events))


def test_a_trial_is_refused_for_the_shipped_bundle(torch, made_up_data, tmp_path):
    done = build("gate", "--effort", 0.5, "--data", made_up_data, "--work", tmp_path)
    torch.set_flush_denormal(False)
    assert (done.exit_code, "--bundle" in done.output, list(tmp_path.iterdir())) == (2, True, [])
