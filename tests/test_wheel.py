import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.results import people, run

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """CI builds one wheel for all its checks."""
    if "EDGE_EMOTION_WHEEL" in os.environ:
        return os.environ["EDGE_EMOTION_WHEEL"]
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def test_a_wheel_holds_every_file_of_the_package_the_models_and_the_units(wheel):
    """Data files and folders within folders too, such as the phrases and the previous models."""
    with zipfile.ZipFile(wheel) as archive:
        shipped = set(archive.namelist())
    for folder, place in (("edge_emotion", ""), ("models", "edge_emotion/"), ("systemd", "edge_emotion/")):
        files = [file for file in (ROOT / folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts]
        assert files
        assert {f"{place}{file.relative_to(ROOT)}" for file in files} - shipped == set()


def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path, wheel):
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site", wheel]
    subprocess.run(install, check=True, capture_output=True)
    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}

    assert any(person["face"] and person["voice"] for person in people(run("stream", "--demo", **elsewhere).events))
    assert "WatchdogSec" in run("service", "install", "--dry-run", **elsewhere).stdout
    assert "PrivateDevices" in run("service", "add", "dashboard", "--dry-run", **elsewhere).stdout
    for shipped in ("events.schema.json", "py.typed"):
        assert (tmp_path / "site/edge_emotion" / shipped).exists()
    (tmp_path / "site/edge_emotion/models/manifest.json").unlink()
    assert run("stream", "--demo", **elsewhere).returncode == 1, "it was the wheel's own models that ran"
