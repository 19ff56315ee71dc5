"""What systemd is told when the daemon starts slowly, or cannot start."""

import re
import socket

import pytest

from edge_emotion import DeviceError, ModelError, SettingsError
from edge_emotion.daemon.systemd import starting
from edge_emotion.daemon.systemd.installer import UNIT, shipped
from edge_emotion.daemon.systemd.notify import Notifier


@pytest.fixture
def systemd(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "notify"))
    monkeypatch.setattr(starting, "BOOT_SECONDS", 0)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path / "notify"))
        listener.settimeout(1)
        yield listener


@pytest.mark.parametrize("unit", [UNIT, f"user/{UNIT}"])
@pytest.mark.parametrize("fault", [ModelError, SettingsError])
def test_a_fault_that_lasts_is_not_restarted_and_its_cause_is_the_units_status(systemd, unit, fault):
    with pytest.raises(SystemExit) as leaving, starting.giving_up_on_lasting_faults():
        raise fault("It cannot load.")
    assert re.findall("RestartPreventExitStatus=(.*)", shipped(unit)) == [str(leaving.value.code)]
    assert systemd.recv(100) == b"STATUS=It cannot load.\n"


@pytest.mark.parametrize(("fault", "boot_seconds"), [(DeviceError, 0), (ModelError, 1e12)])
def test_a_fault_that_may_pass_is_restarted(systemd, monkeypatch, fault, boot_seconds):
    monkeypatch.setattr(starting, "BOOT_SECONDS", boot_seconds)
    with pytest.raises(fault), starting.giving_up_on_lasting_faults():
        raise fault("Not yet.")


def test_only_tensorrt_is_given_minutes_to_load(systemd):
    for backend in ("litert", "tensorrt"):
        Notifier().expect_loading(backend)
    Notifier().send(READY=1)
    assert [systemd.recv(100), systemd.recv(100)] == [b"EXTEND_TIMEOUT_USEC=900000000\n", b"READY=1\n"]
