"""A real daemon, and clients of its socket."""

import json
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.results import COMMAND, wait_for


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        self.socket.connect(str(path))
        self.lines, self.seen = self.socket.makefile("rb"), []

    def until(self, wanted):
        deadline = time.monotonic() + 60
        for line in self.lines:
            self.seen.append(json.loads(line))
            if wanted(self.seen[-1]):
                return self.seen[-1]
            assert time.monotonic() < deadline, [each for each in self.seen if each["type"] != "reading"]
        raise AssertionError(f"the daemon hung up after {self.seen[-3:]}")

    def ask(self, command):
        self.socket.sendall(json.dumps({"command": command}).encode() + b"\n")
        return self.until(lambda event: event["type"] == "response")

    def close(self):
        self.lines.close()
        self.socket.close()


def is_served(path):
    with socket.socket(socket.AF_UNIX) as caller:
        return caller.connect_ex(str(path)) == 0


@contextmanager
def daemon(*arguments, path=None, prefix=(), **options):
    """Yields the process, with `path` and `connect()`. If it still runs at the end, SIGTERM must end it with 0."""
    with ExitStack() as stack:
        path = path or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "s"
        errors = stack.enter_context(tempfile.TemporaryFile("w+"))
        command = [*prefix, *COMMAND, "daemon", "--socket", path, *map(str, arguments)]
        process = stack.enter_context(subprocess.Popen(command, stderr=errors, **options))
        stack.callback(process.kill)

        def connect():
            stack.callback((client := Client(path)).close)
            return client

        def said():
            errors.seek(0)
            return errors.read()

        process.path, process.connect, process.said = path, connect, said
        wait_for(lambda: process.poll() is not None or is_served(path))
        assert process.poll() is None, said()
        yield process
        if process.poll() is None:
            process.terminate()
            assert process.wait(30) == 0, said()
            assert not path.exists()
        assert "Traceback" not in said(), said()
