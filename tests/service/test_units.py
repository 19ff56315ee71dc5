import re
import shutil
import subprocess
import sys

import pytest

from edge_emotion.configuration import load_settings
from edge_emotion.service.installer import shipped
from tests.support.results import run

UNIT = "etc/systemd/system/edge-emotion.service"


def analyze(*arguments, **options):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd")
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, **options)


@pytest.mark.parametrize("board", ["--no-jetson", "--jetson"])
def test_the_installed_unit_is_valid_and_its_exposure_is_at_most_1_5(tmp_path, board):
    assert run("service", "install", "--root", tmp_path, board).returncode == 0
    assert f"ExecStart={sys.executable} -m edge_emotion daemon" in (tmp_path / UNIT).read_text()
    verified = analyze("verify", tmp_path / UNIT)
    assert (verified.returncode, verified.stderr) == (0, "")
    report = analyze("security", "--offline=yes", tmp_path / UNIT).stdout
    assert float(re.search(r"exposure level .*: ([\d.]+)", report)[1]) <= 1.5


def test_the_user_unit_is_valid(tmp_path):
    run("service", "install", "--user", "--root", tmp_path)
    (unit,) = tmp_path.rglob("*.service")
    verified = analyze("verify", unit)
    assert (verified.returncode, verified.stderr) == (0, "")


def test_a_dry_run_shows_the_unit_and_changes_nothing(tmp_path):
    done = run("service", "install", "--dry-run", "--root", tmp_path)
    assert "WatchdogSec" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_operators_settings_outlast_install_and_uninstall(tmp_path):
    settings = tmp_path / "etc/edge-emotion/settings.toml"
    run("service", "install", "--root", tmp_path, "--jetson")
    settings.write_text("mic = false")
    run("service", "install", "--root", tmp_path)
    run("service", "uninstall", "--root", tmp_path, "--dry-run")
    assert (tmp_path / UNIT).exists()
    run("service", "uninstall", "--root", tmp_path)
    assert [file.read_text() for file in tmp_path.rglob("*") if file.is_file()] == ["mic = false"]


def test_every_line_of_the_example_settings_works_when_its_comment_sign_is_taken_off(tmp_path):
    (tmp_path / "a.toml").write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", shipped("settings.toml")))
    settings = load_settings(tmp_path / "a.toml")
    assert (settings.strict, settings.mask) == (True, ((0.75, 0, 0.25, 1),))
