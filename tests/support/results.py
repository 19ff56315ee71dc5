"""Run the command, and pick results apart."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "edge_emotion"]


def run(*arguments, **options):
    """The finished process, with its JSON Lines as `events`. A traceback fails the test."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    done.events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return done


def of_type(events, kind):
    return [event for event in events if (event["type"] if isinstance(event, dict) else event.type) == kind]


def people(events):
    """Every person in every reading."""
    readings = of_type(events, "reading")
    return [person for each in readings for person in (each["people"] if isinstance(each, dict) else each.people)]


def timeless(events):
    """Without the one field that comes from the wall clock."""
    return [{**event.to_dict(), "latency_ms": None} for event in events]
