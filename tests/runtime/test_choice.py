"""Which back end `auto` takes. Here the trials' results are given, and one real trial is run on each back end."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge_emotion.runtime import choice, trial
from edge_emotion.runtime.backends import PREFERENCE
from edge_emotion.runtime.bundle import Bundle

choose = choice.fastest_first.__wrapped__
"""As a new process does."""


class Machine:
    """Has every runtime installed, and notes each trial."""

    def __init__(self, cache):
        self.cache = cache / "edge-emotion"
        self.shares = {"litert": 0.06, "onnxruntime": 0.04, "openvino": 0.05}
        self.versions = dict.fromkeys(PREFERENCE, "1")
        self.trials = []

    def trial(self, name):
        self.trials.append(name)
        return self.shares[name]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(choice, "_trial", machine.trial)
    monkeypatch.setattr(choice, "_installation", machine.versions.get)
    return machine


@pytest.mark.parametrize(
    ("shares", "first"),
    [
        ((0.06, 0.04, 0.05), "onnxruntime"),
        ((0.06, 0.055, 0.05), "litert"),
        ((0.06, 0.04, 0.03), "openvino"),
        ((math.inf, 0.9, 0.9), "onnxruntime"),
        ((math.inf, math.inf, math.inf), "litert"),
    ],
)
def test_a_back_end_that_works_and_is_clearly_faster_comes_first(machine, shares, first):
    machine.shares = dict(zip(PREFERENCE, shares, strict=True))
    assert choose()[0] == first
    assert sorted(choose()) == sorted(PREFERENCE)


def test_it_is_measured_once_and_the_choice_then_stays(machine):
    assert choose()[0] == "onnxruntime"
    machine.shares["litert"] = 0.001
    assert choose()[0] == "onnxruntime"
    assert machine.trials == list(PREFERENCE)


def test_programs_that_start_together_share_one_measurement(machine):
    with ThreadPoolExecutor(4) as pool:
        assert {each.result()[0] for each in [pool.submit(choose) for _ in range(4)]} == {"onnxruntime"}
    assert machine.trials == list(PREFERENCE)


def test_an_upgrade_or_another_processor_is_measured_anew(machine, monkeypatch):
    choose()
    machine.versions["litert"] = "2"
    choose()
    monkeypatch.setattr(choice, "_processor", lambda: ["another"])
    choose()
    assert machine.trials == 3 * list(PREFERENCE)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        '{"format": 1, "shares": 3}',
        '{"format": 1, "shares": {"litert": NaN, "onnxruntime": 0.04}}',
        '{"format": 1, "shares": {"litert": -1}}',
        '{"format": 2, "shares": {}}',
    ],
)
def test_a_record_that_is_damaged_or_of_another_format_is_replaced(machine, content):
    choose()
    (record,) = machine.cache.iterdir()
    record.write_text(content)
    assert choose()[0] == "onnxruntime"
    assert json.loads(record.read_text()) == {"format": 1, "shares": machine.shares}


def test_where_no_record_can_be_kept_nothing_is_measured(machine):
    machine.cache.write_text("This file is in the folder's place.")
    assert (choose(), machine.trials) == (PREFERENCE, [])
    assert "Nothing was timed" in choice.explain_choice()
    assert str(machine.cache) in choice.explain_choice()


def test_the_explanation_has_each_result_and_the_file_to_delete(machine):
    machine.shares["openvino"] = math.inf
    choose()
    (record,) = machine.cache.iterdir()
    said = choice.explain_choice()
    assert "litert took 6.0% of a core, and onnxruntime took 4.0% of a core, and openvino failed" in said
    assert f"delete {record}" in said


def test_with_one_runtime_nothing_is_measured_or_written(machine):
    del machine.versions["litert"]
    del machine.versions["openvino"]
    assert (choose(), machine.trials, machine.cache.exists()) == (PREFERENCE, [], False)
    assert choice.explain_choice() == "No other runtime is installed."


def test_a_bundle_runs_on_the_fastest(machine, backend, monkeypatch):
    machine.shares[backend] = 0.001
    monkeypatch.setattr("edge_emotion.runtime.choice.fastest_first", choose)
    assert Bundle().backend.name == backend


@pytest.mark.slow
def test_a_real_trial_gives_a_share_and_a_failed_one_none(backend):
    assert 0 < choice._trial(backend) < math.inf
    assert choice._trial("no such back end") == math.inf


def test_a_back_end_with_wrong_answers_fails_its_trial(monkeypatch):
    monkeypatch.setattr(trial, "deviation", lambda *_: 1.0)
    assert trial.share_of_core("onnxruntime") == math.inf
