"""`collect` with a real Mosquitto, a real bridge and a real daemon."""

import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from edge_emotion.reports.log_settings import read_device
from tests.support.bridges import bridge, collect, free_port, mosquitto, program
from tests.support.daemon import daemon
from tests.support.results import run, someone, wait_for

pytest.importorskip("paho.mqtt")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("events-*")}


def rules_of_the_manual(folder, *users):
    """Mosquitto's settings. Each user's password is in the file `password`."""
    manual = (Path(__file__).parents[3] / "docs/fleet.md").read_text("utf-8")
    (folder / "acl").write_text(re.search(r"```text\n(pattern[^`]+)", manual)[1])
    (folder / "password").write_text("secret")
    (folder / "users").touch(0o600)
    for user in users:
        subprocess.run([program("mosquitto_passwd"), "-b", folder / "users", user, "secret"], check=True)
    return f"acl_file {folder}/acl", f"password_file {folder}/users"


def test_each_event_arrives_once_though_each_party_is_killed_in_turn(tmp_path):
    port, log, copy = free_port(), tmp_path / "log", tmp_path / "fleet" / "München Süd.door"
    device = ("--demo", "--loop", "--profile", "eco", "--log-dir", log, "--name", "door", "--site", "München Süd")
    rules = rules_of_the_manual(tmp_path, "hub", "München Süd")
    login = ("--password-file", tmp_path / "password", "--username")
    parties = {
        "broker": lambda: mosquitto(port, *rules),
        "collect": lambda: collect(port, copy.parent, *login, "hub"),
        "bridge": lambda: bridge("mqtt", tmp_path / "s", "--broker", f"127.0.0.1:{port}", *login, "München Süd"),
        "daemon": lambda: daemon(*device, path=tmp_path / "s"),
    }

    def size(folder):
        return sum(map(len, contents(folder).values()))

    with ExitStack() as stack:
        running = {name: stack.enter_context(start()) for name, start in parties.items()}
        wait_for(lambda: size(copy))
        for name, start in parties.items():
            running[name].kill()
            running[name].wait()
            if name != "daemon":  # Some events come while that party is away.
                before = size(log)
                running["daemon"].send_signal(signal.SIGHUP)
                wait_for(lambda before=before: size(log) > before)
            running[name] = stack.enter_context(start())
            wanted = size(log)
            wait_for(lambda wanted=wanted: size(copy) >= wanted)

        running["daemon"].connect().until(someone(lambda person: person["label"]))
        second = run("collect", "--broker", f"127.0.0.1:{port}", "--log-dir", copy.parent)
        assert (second.returncode, "Another `collect`" in second.stderr) == (1, True)
        running["daemon"].terminate()
        running["daemon"].wait()
        wait_for(lambda: contents(copy) == contents(log))
    assert len(contents(copy)) == 2 and b'"type": "visit"' in b"".join(contents(copy).values())
    assert read_device(copy) == read_device(log)
