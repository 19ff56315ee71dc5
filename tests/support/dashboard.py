"""The dashboard, as the command or in this process, and a real browser for it."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

from edge_emotion import Reading, Status
from edge_emotion.clients.dashboard.server import Dashboard
from tests.support.results import COMMAND
from tests.support.script import evidence, face, play


@contextmanager
def dashboard_command(socket, *arguments):
    """Yields the process, with its `url`. SIGTERM must end it with 0."""
    command = [*COMMAND, "dashboard", "--socket", socket, "--port", "0", *map(str, arguments)]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            process.said = lambda: os.pread(errors.fileno(), 99999, 0).decode()
            process.url = process.stdout.readline().strip()
            assert process.url, process.said()
            yield process
            process.terminate()
            assert process.wait(30) == 0
            assert "Traceback" not in process.said()
        finally:
            process.kill()


@contextmanager
def scripted_dashboard(port=0, **options):
    """The real server, which the test gives events with `tell`. It notes its `orders`."""
    orders = []
    server = Dashboard("127.0.0.1", port, options.pop("order", orders.append), **options)

    def tell(*events):
        for event in events:
            server.broadcaster.publish(event if isinstance(event, dict) else event.to_dict())

    server.orders, server.tell = orders, tell
    with server.serving():
        yield server


def setup(**changes):
    """What a daemon says is turned on."""
    return {"camera": True, "microphone": True, "words": False, "transcripts": False, "log_dir": None, **changes}


def connected(privacy="local"):
    return {**Status(0.0, "daemon", "ok", "Connected.").to_dict(), "privacy": privacy, "version": "1", "paused": False}


def person(label="happy", **changes):
    """As the real tracker reports one."""
    people = play(1, lambda time: [face(shows=evidence(label))])[1][-1]
    return {**Reading(0, 0, people, None, None, 0).to_dict()["people"][0], **changes}


def reading(*people, time=1.0, frame_rate=30.0):
    return {**Reading(time, 5.0, (), frame_rate, -30.0, 0).to_dict(), "people": list(people)}


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, of the dev extra")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()
