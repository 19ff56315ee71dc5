import json
import math
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from edge_emotion import ModelError, Recognizer, stream
from edge_emotion.runtime.backends import lite_rt, nvidia
from edge_emotion.runtime.backends.onnx_runtime import OnnxRuntime
from edge_emotion.runtime.bundle import Bundle, shipped_folder
from edge_emotion.runtime.known import known_answer
from tests.support.results import people, run, status

PACKAGES = {
    "onnxruntime": ["onnxruntime"],
    "litert": ["ai_edge_litert.interpreter", "tflite_runtime.interpreter"],
    "openvino": ["openvino"],
}


def hide(monkeypatch, *backends):
    for package in (package for name in backends for package in PACKAGES[name]):
        monkeypatch.setitem(sys.modules, package, None)


def scores(**settings):
    with stream(demo=True, **settings) as events:
        return np.array([list(person.scores.values()) for person in people(events)])


@pytest.fixture(scope="module")
def reference():
    return scores(backend="onnxruntime")


def test_each_back_end_alone_is_picked_and_reads_the_demo_as_the_others_do(backend, reference, monkeypatch):
    hide(monkeypatch, *PACKAGES.keys() - {backend})
    assert Bundle().backend.name == backend
    assert np.mean(scores().argmax(1) == reference.argmax(1)) >= 0.98


def test_the_command_says_which_it_runs_on_and_nothing_else(backend):
    done = run("stream", "--demo", "--duration", 0.2, "--backend", backend)
    assert backend in next(filter(status("backend", "ok"), done.events))["message"]
    assert done.stderr.count("\n") == 1, "only the demo's notice"


@pytest.mark.parametrize("name", ["onnxruntime", "litert"])
def test_a_back_end_asked_for_and_not_installed_is_an_error_with_its_package(name, monkeypatch):
    hide(monkeypatch, name)
    with pytest.raises(ModelError, match="pip install"):
        Recognizer(backend=name)


def test_a_gpu_back_end_without_onnxruntime_asks_for_the_gpus_build(monkeypatch):
    hide(monkeypatch, "onnxruntime")
    with pytest.raises(ModelError, match="install onnxruntime-gpu"):
        Recognizer(backend="cuda")


def test_with_no_runtime_the_error_names_each(monkeypatch):
    hide(monkeypatch, *PACKAGES)
    with pytest.raises(ModelError, match=r"ai-edge-litert.*onnxruntime.*openvino"):
        Recognizer()


def test_a_bundle_with_only_onnx_files_runs_on_what_takes_them(tmp_path):
    folder = shutil.copytree(shipped_folder(), tmp_path / "models")
    manifest = json.loads((folder / "manifest.json").read_text())
    for entry in manifest["models"].values():
        entry["files"] = {"onnx": entry["files"]["onnx"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert Bundle(folder).backend.name == "onnxruntime"


def test_the_files_for_a_gpu_read_the_demo_alike_on_the_cpu(reference, monkeypatch):
    monkeypatch.setattr(OnnxRuntime, "file_kind", "gpu")
    assert np.mean(scores(backend="onnxruntime").argmax(1) == reference.argmax(1)) >= 0.98


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("name", ["cuda", "tensorrt"])
def test_a_gpu_that_is_not_got_is_an_error_and_never_the_cpu(name, monkeypatch, tmp_path):
    import onnxruntime

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        Recognizer(backend=name)
    # As with a GPU build whose libraries are missing: the provider is listed, and does not load.
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: [nvidia.Cuda.provider, nvidia.TensorRt.provider]
    )
    session = onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *given, **_: session(*given, ["CPUExecutionProvider"]))
    with pytest.raises(ModelError, match="fell back to CPU"):
        Recognizer(backend=name)


def test_an_engine_is_not_reused_after_the_model_a_runtime_or_the_gpu_changes(monkeypatch):
    folders = {nvidia.engine_folder(*each) for each in ((b"a", "1"), (b"a", "1"), (b"b", "1"), (b"a", "2"))}
    for part, other in (("_tensorrt_version", 1), ("_gpu", b"another")):
        monkeypatch.setattr(nvidia, part, lambda other=other: other)
        folders.add(nvidia.engine_folder(b"a", "1"))
    assert len(folders) == 5


@pytest.mark.parametrize(
    ("library", "version", "fp16"), [("libnvinfer.so.10", 100_300, True), ("libnvinfer.so.11", 110_000, False)]
)
def test_each_tensorrt_is_found_and_given_only_the_flags_that_it_has(library, version, fp16, monkeypatch, tmp_path):
    def load(name):
        if name != library:
            raise OSError(name)
        return SimpleNamespace(getInferLibVersion=lambda: version)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [nvidia.TensorRt.provider])
    backend = nvidia.TensorRt()
    monkeypatch.setattr(nvidia.ctypes, "CDLL", load)
    (_, options), _ = backend._providers(b"model")
    assert ("trt_fp16_enable" in options, f"trt{version}" in options["trt_engine_cache_path"]) == (fp16, True)


def litert_module():
    """JetPack 6 has only LiteRT's forerunner."""
    return pytest.importorskip(f"{'tflite_runtime' if find_spec('tflite_runtime') else 'ai_edge_litert'}.interpreter")


def voice_on_litert():
    litert_module()
    bundle = Bundle(backend="litert")
    entry = bundle.entry("voice")
    content = bundle.verified(entry["files"]["tflite"])
    run = bundle.backend.load(content, entry["outputs"], 1)
    assert content == bundle.verified(entry["files"]["tflite"]), "the caller's copy is left whole"
    return known_answer(run, entry["input_shape"])


def test_litert_gives_the_same_answers_without_its_second_copy_of_the_weights(monkeypatch):
    without = voice_on_litert()
    monkeypatch.setattr(lite_rt, "LARGE_MODEL_BYTES", math.inf)
    assert without == voice_on_litert()


def test_a_litert_that_computes_from_the_files_own_weights_keeps_them(monkeypatch):
    module = litert_module()
    without_xnnpack = module.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    monkeypatch.setattr(
        module, "Interpreter", partial(module.Interpreter, experimental_op_resolver_type=without_xnnpack)
    )
    answer = voice_on_litert()
    monkeypatch.setattr(lite_rt, "LARGE_MODEL_BYTES", math.inf)
    assert answer == voice_on_litert()
