"""What worked with a released version still works.

The folder 0.1.0 holds what that version wrote, and must never be edited: `surface.json` by tests/support/surface.py,
the log by its daemon on the demo, the adaptation by its `adapt` on the demo's drawn face, and the settings by its
`service install`, with the comment signs taken off. The phrases follow its manual.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

import edge_emotion
from edge_emotion.cli.group import commands
from edge_emotion.clients.connection import as_event
from edge_emotion.daemon.log_files import LogFiles
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings
from tests.support.results import run
from tests.support.surface import surface

FOLDER = Path(__file__).parent / "0.1.0"
RELEASED = json.loads((FOLDER / "surface.json").read_text("utf-8"))


def broken_promises(released, current, where=""):
    """What a program that was written against `released` would miss in `current`."""
    if isinstance(released, dict) and isinstance(current, dict):
        broken = []
        for key, value in released.items():
            broken += broken_promises(value, current.get(key), f"{where} {key}")
        # A new argument, field or flag must be one that can be left out.
        new_flags = [key for key in current if key not in released and isinstance(current[key], dict)]
        return broken + [f"{where} {key} is newly required" for key in new_flags if current[key].get("required")]
    if isinstance(released, list) and isinstance(current, list):
        if where.endswith("positional"):
            lost = [] if current[: len(released)] == released else [f"{where} was {released}, and is {current}"]
        else:
            lost = [f"{where} lacks {each}" for each in released if each not in current]
        added = [each for each in current if each not in released and where.endswith(("positional", "by_keyword"))]
        return lost + [f"{where} {each} has no default" for each in added if "=" not in each and each[0] != "*"]
    if where.endswith(" required") and current is False:
        return []
    return [] if released == current else [f"{where} was {released}, and is {current}"]


@pytest.mark.parametrize("part", RELEASED)
def test_every_released_name_argument_event_field_flag_and_default_is_kept(part):
    assert broken_promises(RELEASED[part], surface(commands)[part]) == []


@pytest.mark.parametrize(
    ("current", "kept"),
    [
        ({"f": {"positional": ["a", "b=1", "c=2"]}, "g": {"positional": ["a"]}}, True),
        ({"f": {"positional": ["a", "c=2", "b=1"]}}, False),
        ({"f": {"positional": ["a", "b=2"]}}, False),
        ({"f": {"positional": ["a", "b=1", "c"]}}, False),
        ({"f": {"positional": ["a", "b=1"]}, "--new": {"required": True}}, False),
        ({}, False),
    ],
)
def test_an_addition_passes_and_a_change_is_noticed(current, kept):
    assert (broken_promises({"f": {"positional": ["a", "b=1"]}}, current) == []) == kept


def test_a_released_settings_file_opens_whole():
    chosen = {"camera": 0, "mic": "USB", "mask": ((0.75, 0.0, 0.25, 1.0),), "log_dir": "/var/log/edge-emotion"}
    switches = dict.fromkeys(("words", "transcripts", "explain", "strict"), True)
    assert load_settings(FOLDER / "settings.toml") == replace(Settings(), **chosen, **switches)


def holds(value, released):
    """Whether a value of JSON has all that the released one had."""
    if isinstance(released, dict):
        return all(key in value and holds(value[key], each) for key, each in released.items())
    if isinstance(released, list):
        return len(value) == len(released) and all(map(holds, value, released))
    return value == released


def test_each_line_of_a_released_log_is_still_an_event_with_the_same_fields():
    lines = [json.loads(line) for file in (FOLDER / "log").iterdir() for line in file.read_text().splitlines()]
    assert {line["type"] for line in lines} == {"status", "enter", "reading", "change", "leave", "aggregate"}
    for line in lines:
        assert holds({**as_event(line).to_dict(), "at": line["at"]}, line), line


def test_the_daemon_adds_to_a_released_log_and_changes_none_of_it(tmp_path):
    shutil.copytree(FOLDER / "log", tmp_path, dirs_exist_ok=True)
    files = LogFiles(tmp_path, megabytes=100, days=30)
    two_days_later = 1_798_500_000
    files.append(b"{}\n", two_days_later)
    files.expire(two_days_later)
    files.close()
    released = [file.read_bytes() for file in sorted((FOLDER / "log").iterdir())]
    assert [file.read_bytes() for file in sorted(tmp_path.iterdir())] == [*released, b"{}\n"]


def test_a_released_log_gives_a_report():
    (report,) = run("report", FOLDER / "log").events
    assert report["visits"] == 2


def test_a_released_adaptation_still_changes_what_is_read(smile, tmp_path):
    """It was taught that the drawn face's smile is angry."""
    cv2.imwrite(str(tmp_path / "smile.png"), smile)
    assert edge_emotion.analyze(tmp_path / "smile.png").label == "happy"
    assert edge_emotion.analyze(tmp_path / "smile.png", adaptation=FOLDER / "adaptation.json").label == "angry"


def test_a_released_phrases_file_gives_the_same_replies():
    theft = edge_emotion.reply("My wallet was stolen this morning.", phrases=FOLDER / "phrases.toml")
    assert theft.reply == "I'm sorry about your wallet. The desk by the entrance can block a card for you."
    assert theft.goal == "Help to limit the loss."
    crisis = edge_emotion.reply("I want to kill myself.", phrases=FOLDER / "phrases.toml")
    assert crisis.reply == "Please call 116 123 now, or press the red button for a person."
