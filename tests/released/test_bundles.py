"""Bundles and adaptations that were made with release 0.1."""

import json
import shutil

import numpy as np
import pytest

import edge_emotion
from edge_emotion.events import LABELS
from edge_emotion.runtime.bundle import shipped_folder
from tests.support.media import write_sound
from tests.support.results import people

PREVIOUS = json.loads((shipped_folder() / "previous/manifest.json").read_text())["models"]


@pytest.fixture(scope="module")
def released_bundle(tmp_path_factory):
    """With that release's expression and voice models, and no gate or fusion model."""
    folder = shutil.copytree(shipped_folder(), tmp_path_factory.mktemp("released") / "models")
    manifest = json.loads((folder / "manifest.json").read_text())
    shutil.copytree(folder / "previous", folder, dirs_exist_ok=True)
    shutil.rmtree(folder / "previous")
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


def test_a_released_voice_adaptation_runs_on_the_weights_that_it_was_made_for(speech, tmp_path, caplog):
    def favouring(label, inputs):
        return {"weights": np.zeros((inputs, 7)).tolist(), "bias": (9 * np.eye(7)[LABELS.index(label)]).tolist()}

    fit = {
        "identity": PREVIOUS["voice"]["files"]["onnx"]["sha256"],
        "on_logits": favouring("sad", 7),
        "on_features": favouring("fear", 7 + 192),
    }
    stored = {"type": "adaptation", "version": 1, "labels": list(LABELS), "models": {"voice": fit}}
    (tmp_path / "site.json").write_text(json.dumps(stored))
    clip = write_sound(tmp_path / "clip.wav", speech)
    assert edge_emotion.analyze(clip, adaptation=tmp_path / "site.json").label == "fear"
    assert "previous voice model" in caplog.text
