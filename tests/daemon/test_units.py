import re
import shutil
import subprocess
import sys

import pytest

from edge_emotion.cli.commands.bridge import NEEDS
from edge_emotion.daemon.systemd.client_units import CLIENTS, ClientInstaller, client_unit
from edge_emotion.daemon.systemd.installer import shipped
from edge_emotion.settings.loading import load_settings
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


def added(root, name, *arguments, user=()):
    pytest.importorskip(NEEDS.get(name, "http.server"))
    ClientInstaller(bool(user), root, False, len).install(False)
    done = run("service", "add", name, *arguments, "--root", root, *user, cwd=root)
    assert done.returncode == 0, done.stderr
    (unit,) = root.rglob(f"edge-emotion-{name}.service")
    verified = analyze("verify", unit)
    assert (verified.returncode, verified.stderr) == (0, "")
    return unit


@pytest.mark.parametrize("name", CLIENTS)
def test_the_unit_of_each_client_is_valid_has_no_devices_and_an_exposure_of_at_most_1_5(tmp_path, name):
    unit = added(tmp_path, name, *["--broker", "hub:1"] * (name == "mqtt"))
    report = analyze("security", "--offline=yes", unit).stdout
    assert float(re.search(r"exposure level .*: ([\d.]+)", report)[1]) <= 1.5
    assert "PrivateDevices=yes" in unit.read_text()
    assert ("IPAddressAllow=localhost" in unit.read_text()) == (name != "mqtt")


@pytest.mark.parametrize("name", CLIENTS)
def test_a_users_unit_leaves_out_what_needs_namespaces(name):
    unit = client_unit(name, [], user=True)
    assert "NoNewPrivileges=yes" in unit and "WantedBy=default.target" in unit
    assert not re.search("DynamicUser|Private|Protect|IPAddress", unit)


def test_the_socket_and_the_log_are_used_in_place_and_not_as_credentials(tmp_path):
    unit = added(tmp_path, "dashboard", "--socket", "s", "--log-dir", "log").read_text()
    assert f"--log-dir {tmp_path}/log --socket {tmp_path}/s" in unit and "LoadCredential" not in unit


def test_a_clients_options_stay_text_and_its_files_become_credentials(tmp_path):
    arguments = ["--broker=hub:1", "--username", 'a "b" $C %d', "--password-file", "p 1%", "--no-readings"]
    unit = added(tmp_path, "mqtt", *arguments).read_text()
    assert r'--username "a \"b\" $$C %%d" --password-file ${CREDENTIALS_DIRECTORY}/password-file --no-readings' in unit
    assert f"LoadCredential=password-file:{tmp_path}/p 1%%\n" in unit
    for wrong, status in ((["--broker", "a:b"], 2), (["--broker", "a", "--username", "a\nUser=root"], 1)):
        assert run("service", "add", "mqtt", *wrong, "--root", tmp_path).returncode == status
    assert next(tmp_path.rglob("*mqtt.service")).read_text() == unit


def test_a_client_on_another_address_is_let_out_and_goes_with_the_daemon(tmp_path):
    assert "IPAddress" not in added(tmp_path, "prometheus", "--host", "192.0.2.1").read_text()
    run("service", "uninstall", "--root", tmp_path)
    assert list(tmp_path.rglob("*.service")) == []


def test_a_users_client_reads_the_users_socket(tmp_path):
    unit = added(tmp_path, "dashboard", user=["--user"])
    assert "dashboard --socket %t/edge-emotion/events.sock" in unit.read_text()
    run("service", "remove", "dashboard", "--user", "--root", tmp_path)
    assert not unit.exists()
