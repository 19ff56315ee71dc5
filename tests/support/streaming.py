"""The `stream` command, running."""

import json
import signal
import subprocess
from contextlib import contextmanager

from tests.support.results import COMMAND, someone

HAPPY = someone(lambda person: person["label"] == "happy" and person["face"])


@contextmanager
def streaming(*arguments, env=None):
    """Yields a function that waits for an event. Ctrl-C must then end the command cleanly."""
    command = [*COMMAND, "stream", "--duration", "60", *arguments]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:

        def until(wanted):
            found = next(filter(wanted, map(json.loads, process.stdout)), None)
            assert found, process.stderr.read()
            return found

        until.process = process
        try:
            yield until
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=20)[1]
            assert process.returncode == 0
        finally:
            process.kill()
