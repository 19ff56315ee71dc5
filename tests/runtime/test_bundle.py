import json
import shutil

import pytest

from edge_emotion import ModelError, Recognizer
from edge_emotion.runtime.bundle import shipped_folder


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(shipped_folder(), tmp_path / "models")


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("voice.int8.onnx", lambda content: content[:-1] + bytes([content[-1] ^ 1]), "voice.int8.onnx is damaged"),
        ("detector.int8.onnx", lambda content: b"", "detector.int8.onnx is damaged"),
        ("manifest.json", lambda content: content[:200], "manifest.json is damaged"),
        ("manifest.json", lambda content: b"[]", "manifest.json is damaged"),
        ("manifest.json", lambda content: content.replace(b'"bias"', b'"x"'), "damaged at the expression model"),
        ("manifest.json", lambda content: content.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        ("manifest.json", lambda content: content.replace(b"log-mel/1", b"log-mel/2"), "preprocessing"),
        ("manifest.json", lambda content: content.replace(b'"sad"', b'"glum"'), "must have the labels"),
    ],
)
def test_a_damaged_bundle_is_named(bundle, name, damage, cause):
    (bundle / name).write_bytes(damage((bundle / name).read_bytes()))
    with pytest.raises(ModelError, match=cause):
        Recognizer(models=bundle, backend="onnxruntime")


@pytest.mark.parametrize(
    ("key", "value"), [("temperature", 0), ("bias", [0, 1]), ("speech_threshold", 1), ("bias", None)]
)
def test_calibration_that_cannot_work_is_refused_at_the_start(bundle, key, value):
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["models"]["voice"]["calibration"][key] = value
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="damaged at the voice model"):
        Recognizer(models=bundle, backend="onnxruntime")


def test_a_missing_model_is_named(bundle):
    (bundle / "landmarks.int8.onnx").unlink()
    with pytest.raises(ModelError, match=r"landmarks\.int8\.onnx cannot be read"):
        Recognizer(models=bundle, backend="onnxruntime")


def test_the_text_model_is_under_15_mb_and_the_rest_under_8_on_any_runtime():
    sizes = {file.name: file.stat().st_size for file in shipped_folder().iterdir()}
    classifiers_of_replies = sizes.pop("text.guard.npz") + sizes.pop("text.news.npz")
    assert classifiers_of_replies < 1.2e6
    assert sum(size for name, size in sizes.items() if name.startswith("text")) < 15e6
    for ending in (".int8.onnx", ".int8.tflite", ".gpu.onnx"):
        assert 0 < sum(size for name, size in sizes.items() if name.endswith(ending) and "text" not in name) < 8e6
