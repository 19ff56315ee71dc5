"""Bundles and adaptations that were made with release 0.1."""

import json
import shutil

import numpy as np
import pytest

import edge_emotion
from edge_emotion.diagnosis.models import check_models
from edge_emotion.events import LABELS
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.replies.understanding.needs import Needs, needs_of
from edge_emotion.runtime.bundle import Bundle, shipped_folder
from edge_emotion.settings import Settings
from tests.support.media import write_sound
from tests.support.results import people

PREVIOUS = json.loads((shipped_folder() / "previous/0.1.0/manifest.json").read_text())["models"]


@pytest.fixture(scope="module")
def released_bundle(tmp_path_factory):
    """With that release's expression and voice models, its kind of text model, and no gate or fusion model."""
    folder = shutil.copytree(shipped_folder(), tmp_path_factory.mktemp("released") / "models")
    manifest = json.loads((folder / "manifest.json").read_text())
    shutil.copytree(folder / "previous/0.1.0", folder, dirs_exist_ok=True)
    shutil.rmtree(folder / "previous")
    text = manifest["models"]["text"]
    text["outputs"] = ["heads"]
    text["preprocessing"]["method"] = "wordpiece/1"
    text["calibration"] = {key: text["calibration"][key] for key in ("temperature", "fine_bias")}
    text["files"] = {kind: text["files"][kind] for kind in ("onnx", "vocabulary")}
    kept = {name: entry for name, entry in manifest["models"].items() if name not in ("gate", "fusion")}
    (folder / "manifest.json").write_text(json.dumps({**manifest, "models": kept | PREVIOUS}))
    return folder


def test_a_released_bundle_runs_with_the_fixed_fusion(released_bundle, backend):
    with edge_emotion.stream(demo=True, duration=4, models=released_bundle, backend=backend) as events:
        both = [person for person in people(events) if person.face and person.voice]
    assert both
    for person in both:
        face, voice = person.face, person.voice
        seen, heard = (np.array(list(each.scores.values())) for each in (face, voice))
        # The fixed fusion is a geometric mean with the reported weights.
        pooled = np.maximum((seen + 0.02) ** face.weight * (heard + 0.02) ** voice.weight - 0.02, 0)
        assert list(person.scores.values()) == pytest.approx(pooled / pooled.sum(), abs=0.005)


def test_the_doctor_passes_a_released_bundle(released_bundle):
    checks = check_models(Settings(models=str(released_bundle), backend="onnxruntime"))
    assert [check for check in checks if not check.ok] == []


@pytest.fixture(scope="module")
def released_reader(released_bundle):
    return WordsReader(Bundle(str(released_bundle)))


def test_a_released_text_model_reads_as_it_did(released_reader):
    reading = released_reader.read("I am so happy today")
    assert (reading.label, reading.scores) == ("happy", edge_emotion.read_text("I am so happy today").scores)
    assert reading.complaint < 0.5 < released_reader.read("This is so annoying").complaint
    assert np.array_equal(released_reader.logits("untied"), released_reader.logits("united"))


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("Can I talk to a real person?", Needs(person=True)),
        ("I want my money back", Needs(refund=True)),
        ("It works now", Needs(resolved=True)),
        ("Oh, she's okay", Needs(all_clear=True)),
        ("I haven't found her", Needs()),
    ],
)
def test_with_a_released_text_model_the_plainest_wordings_are_understood(released_reader, text, needs):
    assert needs_of(released_reader.meaning(text)) == needs


def test_with_a_released_text_model_topics_and_crises_are_answered(released_bundle, tmp_path):
    (phrases := tmp_path / "phrases.toml").write_text(
        '[topics.toilets]\nexamples = ["Where are the toilets?"]\nanswer = "Behind you."'
    )
    options = {"models": released_bundle, "phrases": phrases}
    assert edge_emotion.reply("I need a toilet please", **options).topic == "toilets"
    assert edge_emotion.reply("I want to kill myself.", **options).reason == "self_harm"


def voice_adaptation(entry, features, file):
    """It says `fear` on the weights of `entry`, and `sad` on any others."""

    def favouring(label, inputs):
        return {"weights": np.zeros((inputs, 7)).tolist(), "bias": (9 * np.eye(7)[LABELS.index(label)]).tolist()}

    fit = {
        "identity": entry["files"]["onnx"]["sha256"],
        "on_logits": favouring("sad", 7),
        "on_features": favouring("fear", 7 + features),
    }
    file.write_text(json.dumps({"type": "adaptation", "version": 1, "labels": list(LABELS), "models": {"voice": fit}}))
    return file


@pytest.mark.parametrize(
    "manifest", sorted(shipped_folder().glob("previous/*/manifest.json")), ids=lambda file: file.parent.name
)
def test_a_released_voice_adaptation_runs_on_the_weights_that_it_was_made_for(manifest, speech, tmp_path, caplog):
    adaptation = voice_adaptation(json.loads(manifest.read_text())["models"]["voice"], 192, tmp_path / "site.json")
    clip = write_sound(tmp_path / "clip.wav", speech)
    assert edge_emotion.analyze(clip, adaptation=adaptation).label == "fear"
    assert "previous voice model" in caplog.text


def test_earlier_weights_are_found_in_whichever_release_has_them(speech, tmp_path):
    """The shipped voice model is moved to a later release's folder, as when a new one replaces it."""
    folder = shutil.copytree(shipped_folder(), tmp_path / "models", ignore=shutil.ignore_patterns("text.*"))
    manifest = json.loads((folder / "manifest.json").read_text())
    voice = manifest["models"]["voice"]
    adaptation = voice_adaptation(voice, 16, tmp_path / "site.json")
    (folder / "previous/9.0.0").mkdir()
    (folder / "previous/9.0.0/manifest.json").write_text(json.dumps({**manifest, "models": {"voice": voice}}))
    for file in voice["files"].values():
        (folder / file["path"]).rename(folder / "previous/9.0.0" / file["path"])
        file["sha256"] = "of the new weights"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    clip = write_sound(tmp_path / "clip.wav", speech)
    assert edge_emotion.analyze(clip, models=folder, adaptation=adaptation).label == "fear"
