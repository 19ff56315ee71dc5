import os
import subprocess
import sys
from pathlib import Path

from tests.support.results import people, run


def built_wheel(folder):
    """CI builds one wheel for all its checks."""
    if "EDGE_EMOTION_WHEEL" in os.environ:
        return os.environ["EDGE_EMOTION_WHEEL"]
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    wheel = built_wheel(tmp_path)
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
