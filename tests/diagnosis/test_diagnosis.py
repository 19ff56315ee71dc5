import json
import shutil

import pytest

from edge_emotion.diagnosis import devices
from edge_emotion.diagnosis.pulled import check_pulled
from edge_emotion.runtime.bundle import Bundle, shipped_folder
from edge_emotion.settings import Settings
from tests.support.devices import mjpeg_camera, virtual_microphone
from tests.support.pulled import words_store  # noqa: F401
from tests.support.results import run

NO_DEVICES = ("--no-camera", "--no-mic")


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(shipped_folder(), tmp_path / "models")


def doctor(*arguments, **options):
    done = run("doctor", *arguments, **options)
    checks = {check["name"]: check for check in done.events}
    assert done.returncode == any(check["ok"] is False for check in checks.values())
    return checks


def test_doctor_passes_each_back_end(backend):
    checks = doctor("--backend", backend, *NO_DEVICES)
    assert [checks[name]["ok"] for name in ("lock-down", "checksums", "text", backend)] == [True] * 4


def test_doctor_finds_a_damaged_file_and_a_wrong_answer(bundle):
    (bundle / "voice.gpu.onnx").write_bytes(b"")
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["models"]["expression"]["known_answer"].reverse()
    manifest["models"]["text"]["known_answer"].reverse()
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    checks = doctor("--models", bundle, *NO_DEVICES)
    assert "voice.gpu.onnx is damaged" in checks["checksums"]["message"]
    assert (checks["onnxruntime"]["ok"], "expression" in checks["onnxruntime"]["message"]) == (False, True)
    assert (checks["text"]["ok"], "off by" in checks["text"]["message"]) == (False, True)


def test_doctor_tries_the_transcriber_and_misses_it_only_if_it_is_wanted(words_store, tmp_path):  # noqa: F811
    assert doctor("--backend", "onnxruntime", "--store", words_store, *NO_DEVICES)["words"]["ok"]
    verdicts = [next(check_pulled(Settings(store=str(tmp_path), words=wanted))).ok for wanted in (False, True)]
    assert verdicts == [None, False]


def test_doctor_tries_the_devices(smile):
    with mjpeg_camera(smile) as camera, virtual_microphone() as room:
        checks = doctor("--backend", "onnxruntime", "--camera", camera.url, env=room.env)
    assert checks["camera"]["ok"]
    assert (checks["microphone"]["ok"], "muted" in checks["microphone"]["message"]) == (False, True)


def test_what_was_asked_for_and_is_missing_is_a_failure_with_a_remedy():
    checks = doctor("--backend", "tensorrt", "--camera", "/no/camera", "--no-mic")
    assert (checks["camera"]["ok"], "Plug it in" in checks["camera"]["message"]) == (False, True)
    assert (checks["tensorrt"]["ok"], "onnxruntime-gpu" in checks["tensorrt"]["message"]) == (False, True)


def test_a_device_file_that_is_closed_to_us_names_the_group(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "DEVICES", tmp_path)
    (tmp_path / "video0").symlink_to("nowhere")
    (check,) = devices.check_permissions()
    assert (check.ok, "usermod -aG video" in check.message) == (False, True)


def test_models_shows_the_bundle_and_fails_on_damage(bundle):
    (shown,) = run("models").events
    assert [model["name"] for model in shown["models"]] == [
        "detector",
        "expression",
        "fusion",
        "gate",
        "landmarks",
        "text",
        "units",
        "voice",
    ]
    (bundle / "voice.int8.tflite").write_bytes(b"")
    done = run("models", "--models", bundle, "--format", "pretty")
    assert (done.returncode, done.stdout.count("DAMAGED")) == (1, 1)


def test_bench_runs_each_stage_at_its_cadence_on_the_faces_asked_for():
    cases = run("bench", "--backend", "onnxruntime", "--faces", 0, "--faces", 8, "--duration", 2).events
    assert [(each["size"], each["faces_found"]) for each in cases] == [
        ("480p", 0),
        ("480p", 8),
        ("1080p", 0),
        ("1080p", 8),
    ]
    assert not {"follow", "expression", "voice"} & set(cases[0]["stages"])
    runs = {stage: each["runs"] for stage, each in cases[1]["stages"].items()}
    assert (runs["frame"], runs["expression"]) == (60, 8 * 20)
    assert runs.get("detect", 0) <= 8, "it may rest while only followed faces move"
    assert 1 <= cases[0]["stages"]["detect"]["runs"] <= 8
    assert 8 * 30 <= runs["follow"] <= 8 * (30 + 8), "a search also follows"
    assert runs["voice"] > 0


def test_the_table_of_bench_names_the_profile_and_what_auto_picks():
    done = run("bench", "--format", "pretty", "--profile", "eco", "--faces", 0, "--size", "480p", "--duration", 0.1)
    assert "The profile is eco." in done.stdout
    assert f"auto: It picks {Bundle().backend.name}." in done.stdout.splitlines()[-1]
