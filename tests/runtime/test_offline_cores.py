"""An Arm board with cores switched off. The list of cores is made up, and so is an onnxruntime that aborts."""

import platform
import subprocess
import sys
from types import SimpleNamespace

import pytest

from edge_emotion import ModelError
from edge_emotion.diagnosis.models import installed_backends
from edge_emotion.runtime.backends import offline_cores, open_backend
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import installation


@pytest.fixture
def board(tmp_path, monkeypatch):
    (tmp_path / "present").write_text("0-5\n")
    (tmp_path / "online").write_text("0-3\n")
    monkeypatch.setattr(offline_cores, "CPUS", tmp_path)
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    yield tmp_path
    offline_cores._trial_aborts.cache_clear()


@pytest.fixture
def aborting(board, monkeypatch):
    """Only the child finds it."""
    (board / "onnxruntime.py").write_text("import os\nos.abort()\n")
    monkeypatch.setattr(offline_cores, "sys", SimpleNamespace(**{**vars(sys), "path": [str(board), *sys.path]}))


def test_an_onnxruntime_that_would_abort_is_an_error_for_each_use_of_it(aborting):
    causes = installed_backends()
    for name in ("onnxruntime", "cuda", "tensorrt"):
        assert "of cores 0-5 only 0-3 are on" in causes[name]
    with pytest.raises(ModelError, match="nvpmodel"):
        _ = Bundle().for_text().backend


@pytest.mark.parametrize(
    ("python", "installed", "advice"),
    [
        ((3, 10), {"numpy": "1.26.4"}, "install onnxruntime==1.18.1 'numpy<2'"),
        ((3, 10), {"opencv-python-headless": "4.12"}, "onnxruntime==1.18.1 'numpy<2' 'opencv-python-headless<4.12'"),
        ((3, 10), {"onnxruntime-gpu": "1.23.0"}, "install 'ai-edge-litert>=1.2'"),
        ((3, 12), {}, "install 'onnxruntime>=1.32'"),
    ],
)
def test_the_advice_is_a_runtime_that_this_installation_can_have(aborting, monkeypatch, python, installed, advice):
    offline_cores.sys.version_info = python
    monkeypatch.setattr(offline_cores, "_trial_aborts", offline_cores.cache(lambda _: True))
    monkeypatch.setattr(installation, "installed_version", installed.get)
    monkeypatch.setattr(installation, "find_spec", lambda _: True)
    with pytest.raises(ModelError) as raised:
        open_backend("onnxruntime")
    assert str(raised.value).endswith(advice)


def test_an_onnxruntime_that_survives_the_trial_is_used(board):
    assert open_backend("onnxruntime").name == "onnxruntime"


def test_with_every_core_on_nothing_is_tried(board, monkeypatch):
    (board / "online").write_text("0-5\n")
    monkeypatch.delattr(subprocess, "run")
    assert open_backend("onnxruntime").name == "onnxruntime"
