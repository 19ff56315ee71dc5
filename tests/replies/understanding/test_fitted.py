"""Which classifier the guard gets from a bundle, above all from one of a release that stored none."""

import hashlib
import json
import shutil

import pytest

from edge_emotion import ModelError, reply
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.replies.understanding import fitted
from edge_emotion.replies.understanding.classifier import Classifier
from edge_emotion.replies.understanding.fitted import TurnClassifier
from edge_emotion.runtime.bundle import Bundle, shipped_folder

CRISIS = "My husband has stopped breathing"
_ONNX_DOC_STRING = b"\x32\x05other"
"""A field that changes a model's checksum, and not its outputs."""


def stored_bundle(folder, other_text_model=False, **keys):
    """The shipped text model, with no classifiers."""
    manifest = json.loads((shipped_folder() / "manifest.json").read_text())
    text = manifest["models"]["text"]
    text["files"] = {kind: text["files"][kind] for kind in ("onnx", "vocabulary", "real_words")}
    for file in text["files"].values():
        shutil.copy(shipped_folder() / file["path"], folder)
    if other_text_model:
        model = folder / text["files"]["onnx"]["path"]
        model.write_bytes(model.read_bytes() + _ONNX_DOC_STRING)
        text["files"]["onnx"]["sha256"] = hashlib.sha256(model.read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest | keys))
    return str(folder)


def verdict_of(folder):
    return TurnClassifier(WordsReader(Bundle(folder)), "guard").classify(CRISIS)


def test_the_shipped_bundle_has_its_own_classifier(caplog):
    assert not verdict_of(None).by_words
    assert not caplog.text


@pytest.mark.parametrize("other_text_model", [False, True])
def test_a_bundle_with_no_classifier_gets_the_whole_shipped_guard(tmp_path, caplog, other_text_model):
    folder = stored_bundle(tmp_path, other_text_model)
    assert verdict_of(folder).chances == verdict_of(None).chances
    assert reply(CRISIS, models=folder).reason == "emergency"
    assert ("with the shipped text model" in caplog.text) == other_text_model


def test_a_classifier_that_was_fitted_on_another_text_model_is_passed_over(tmp_path, caplog):
    folder = stored_bundle(tmp_path, True)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["models"]["text"]["files"]["guard"] = Bundle().entry("text")["files"]["guard"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    shutil.copy(shipped_folder() / "text.guard.npz", tmp_path)
    assert verdict_of(folder).chances == verdict_of(None).chances
    assert "with the shipped text model" in caplog.text


def test_a_bundle_that_forbids_the_shipped_models_gets_the_guard_that_goes_by_words(tmp_path, caplog):
    folder = stored_bundle(tmp_path, True, fallback=False)
    assert verdict_of(folder).by_words
    reasons = [reply(text, models=folder).reason for text in (CRISIS, "I wish I was dead", "Where is the lift?")]
    assert reasons == ["emergency", "self_harm", None]
    assert "tools.guard" in caplog.text


def test_the_guard_works_where_the_shipped_models_were_deleted(tmp_path, monkeypatch):
    folder = stored_bundle(tmp_path, True)
    monkeypatch.setattr("edge_emotion.runtime.bundle.shipped_folder", lambda: tmp_path / "deleted")
    monkeypatch.setattr(fitted, "_shipped_reader", fitted._shipped_reader.__wrapped__)
    assert verdict_of(folder).by_words
    assert reply(CRISIS, models=folder).reason == "emergency"


def test_a_damaged_classifier_is_named(tmp_path):
    folder = shutil.copytree(shipped_folder(), tmp_path / "models", ignore=shutil.ignore_patterns("previous"))
    half = (folder / "text.guard.npz").read_bytes()[:5000]
    (folder / "text.guard.npz").write_bytes(half)
    with pytest.raises(ModelError, match=r"text\.guard\.npz is damaged"):
        reply("Hello", models=folder)
    with pytest.raises(ModelError, match="half is damaged"):
        Classifier.from_bytes(half, "half")
