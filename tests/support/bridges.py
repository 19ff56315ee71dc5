"""A bridge as a process, a real Mosquitto, and a subscriber of it."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

from tests.support.results import COMMAND, wait_for
from tests.support.schema import check_new_shapes


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"needs {name}")


def free_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


def bridge(kind, path, *arguments, **options):
    return _client("daemon", "bridge", kind, "--socket", path, *arguments, **options)


def collect(port, folder, *arguments):
    return _client("broker", "collect", "--broker", f"127.0.0.1:{port}", "--log-dir", folder, *arguments)


@contextmanager
def _client(first_word, *arguments, **options):
    """Yields the process, with `said()`. If it still runs at the end, SIGTERM must end it with 0."""
    command = [*COMMAND, *map(str, arguments)]
    with tempfile.TemporaryFile() as errors, subprocess.Popen(command, stderr=errors, **options) as process:
        process.said = lambda: os.pread(errors.fileno(), 10**6, 0).decode()
        try:
            wait_for(lambda: first_word in process.said() or process.poll() is not None)
            yield process
            if process.poll() is None:
                process.terminate()
                assert process.wait(30) == 0, process.said()
        finally:
            process.kill()
        assert "Traceback" not in process.said(), process.said()


@contextmanager
def mosquitto(port, *settings):
    with tempfile.NamedTemporaryFile("w") as config:
        lines = [
            "user root",
            "set_tcp_nodelay true",
            f"listener {port} 127.0.0.1",
            *(settings or ["allow_anonymous true"]),
        ]
        print(*lines, sep="\n", file=config, flush=True)
        with subprocess.Popen([program("mosquitto"), "-c", config.name], stderr=subprocess.DEVNULL) as process:

            def listens():
                assert process.poll() is None, "Mosquitto did not start"
                with socket.socket() as caller:
                    return caller.connect_ex(("127.0.0.1", port)) == 0

            try:
                wait_for(listens)
                yield process
            finally:
                process.kill()


class Subscriber:
    """Of every topic. It is the broker's own client program, which shares no code with the bridge."""

    def __init__(self, port, *arguments):
        self._where = ["-h", "127.0.0.1", "-p", str(port), *map(str, arguments)]
        self.seen = []
        # The broker's version is retained, so it comes as soon as the subscription holds.
        command = [program("mosquitto_sub"), *self._where, "-t", "#", "-t", "$SYS/broker/version", "-W", "90"]
        self._process = subprocess.Popen([*command, "-F", "%t\t%p"], stdout=subprocess.PIPE, text=True)
        self.until("$SYS/broker/version")
        self.retained = dict(self.seen[:-1])

    def until(self, topic, wanted=lambda payload: True):
        for line in self._process.stdout:
            name, text = line.rstrip("\n").split("\t", 1)
            self.seen.append((name, json.loads(text) if text.startswith("{") else text))
            if name.startswith("edge-emotion/") and text.startswith("{"):
                check_new_shapes([self.seen[-1][1]])
            if name.endswith(topic) and wanted(self.seen[-1][1]):
                return self.seen[-1][1]
        raise AssertionError(f"nothing on {topic} after {self.seen[-5:]}")

    def publish(self, topic, payload):
        subprocess.run([program("mosquitto_pub"), *self._where, "-t", topic, "-m", payload], check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()
