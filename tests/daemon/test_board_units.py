"""What the units do for a board's drivers. They cannot be started here, so they are read, and their script is run."""

import os
import re
import shlex
import socket
import subprocess

import pytest
from click.testing import CliRunner

from edge_emotion import ModelError
from edge_emotion.cli.commands.service import install
from edge_emotion.daemon.systemd import installer
from edge_emotion.daemon.systemd.client_units import ClientInstaller
from edge_emotion.runtime import backends

MODULES = {"video4linux": "videodev", "media": "mc", "alsa": "snd", "dma_heap": None}
"""The module that registers each group of devices. DMA heaps cannot be a module."""


def values(unit, key):
    return " ".join(re.findall(rf"(?m)^{key}=(.*)", unit)).split()


def test_the_driver_of_each_allowed_group_of_devices_is_loaded_before_the_unit_starts():
    unit = installer.system_unit()
    modules = [MODULES[group] for group in re.findall(r"(?m)^DeviceAllow=char-(\w+)", unit)]
    loaders = {f"modprobe@{module}.service" for module in modules if module}
    assert len(loaders) == 3
    assert loaders <= set(values(unit, "Wants")) & set(values(unit, "After"))


@pytest.mark.parametrize("name", ["edge-emotion.service", "user/edge-emotion.service"])
def test_only_the_daemon_is_signalled_so_that_it_can_close_its_camera(name):
    assert values(installer.shipped(name), "KillMode") == ["mixed"]


@pytest.mark.parametrize("groups", ["render", ""])
def test_a_jetson_gets_the_render_group_only_if_it_has_one(monkeypatch, groups):
    monkeypatch.setattr(installer, "_existing_groups", lambda *_: groups)
    drop_in = installer.jetson_drop_in()
    assert re.findall(r"(?m)^SupplementaryGroups=(.*)", drop_in) == groups.split()
    assert values(drop_in, "PartOf") == ["nvargus-daemon.service"]


@pytest.mark.parametrize(("argus_runs", "waits"), [(True, True), (False, False)])
def test_a_jetson_waits_until_argus_listens_and_not_for_an_old_sockets_file(tmp_path, monkeypatch, argus_runs, waits):
    monkeypatch.chdir(tmp_path)  # A socket's path may be only so long.
    name = f"argus_socket_{os.getpid()}"
    (line,) = re.findall(r"(?m)^ExecStartPre=-\+(.*)", installer.shipped("jetson.conf"))
    command = shlex.split(line.replace("/tmp/argus_socket", name).replace("/proc/1/", "/proc/self/"))
    (tmp_path / "systemctl").write_text(f"#!/bin/sh\necho asked\nexit {0 if argus_runs else 3}\n")
    (tmp_path / "systemctl").chmod(0o755)
    (tmp_path / name).touch()
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as wait, socket.socket(socket.AF_UNIX) as argus:
        wait.stdout.readline()
        assert bool(wait.stdout.readline()) == waits
        (tmp_path / name).unlink()
        argus.bind(name)
        assert wait.wait() == 0


def test_no_unit_is_installed_where_no_runtime_works(monkeypatch):
    def no_runtime(_):
        raise ModelError("No runtime.")

    installed = []
    monkeypatch.setattr(backends, "open_backend", no_runtime)
    monkeypatch.setattr(ClientInstaller, "__init__", lambda *_: None)  # It would ask for a running systemd.
    monkeypatch.setattr(ClientInstaller, "install", installed.append)
    result = CliRunner().invoke(install, ["--user"])
    assert (result.exit_code, installed) == (1, [])
    assert "No runtime." in f"{result.exception} {result.output}"
