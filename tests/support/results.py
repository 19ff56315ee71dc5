"""Run the command, and pick results apart."""

import json
import subprocess
import sys
import time
from importlib.util import find_spec

from edge_emotion.results import events_in
from tests.support.schema import check_new_shapes

COMMAND = [sys.executable, "-m", "edge_emotion"]


def run(*arguments, **options):
    """The finished process, with its JSON Lines as `events`. A traceback or a line off the schema fails the test."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    done.events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if find_spec("jsonschema"):
        check_new_shapes(event for event in done.events if "type" in event)
    return done


def wait_for(condition):
    """For another process. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def status(source, *states):
    return lambda event: event["type"] == "status" and event["source"] == source and event["state"] in states


def someone(wanted=lambda person: True):
    return lambda event: any(map(wanted, people([event])))


def of_type(events, kind):
    return [each for each in events_in(events) if (each["type"] if isinstance(each, dict) else each.type) == kind]


def people(events):
    """Every person in every reading."""
    readings = of_type(events, "reading")
    return [person for each in readings for person in (each["people"] if isinstance(each, dict) else each.people)]


def timeless(events):
    """Without the one field that comes from the wall clock."""
    return [{**event.to_dict(), "latency_ms": None} for event in events]
