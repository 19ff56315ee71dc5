"""`run` also holds the output of every command in every other test against the schema."""

import json
import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest

import edge_emotion
from edge_emotion import Channel, Person, stream
from edge_emotion.clients.connection import as_event
from edge_emotion.clients.dashboard.broadcaster import HEARTBEAT, RESET
from edge_emotion.daemon import protocol
from edge_emotion.events import Cue, Result, Transcript
from tests.support.daemon import daemon
from tests.support.lines import link, person, reading
from tests.support.schema import SCHEMA, check

jsonschema = pytest.importorskip("jsonschema")
PUBLISHED = jsonschema.Draft202012Validator(SCHEMA)
PACKAGE = Path(edge_emotion.__file__).parent


@pytest.fixture(scope="module")
def demo():
    with stream(demo=True, duration=7, explain=True) as events:
        return list(events)


def test_the_schema_is_one():
    PUBLISHED.check_schema(SCHEMA)


def test_it_has_every_type_that_the_source_names():
    source = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    named = set(re.findall(r'(?:"type": |type: ClassVar\[Literal\[)"(\w+)"', source))
    assert named == set(SCHEMA["properties"]["type"]["enum"])


def test_it_has_every_field_of_every_result_and_requires_those_that_are_always_there():
    import_module("edge_emotion.empathy.result")
    kinds = {kind.type: kind for kind in Result.__subclasses__()} | {"person": Person, "channel": Channel, "cue": Cue}
    for name, kind in kinds.items():
        declared, described = {field.name for field in fields(kind)}, SCHEMA["$defs"][name]
        assert set(described["required"]) <= declared <= set(described["properties"]), name


def test_every_event_of_a_stream_is_valid(demo):
    for event in demo:
        check(event.to_dict())
    assert {event.type for event in demo} == {"status", "enter", "reading", "change", "leave"}


def test_all_that_is_served_or_logged_is_valid(tmp_path):
    with daemon("--demo", "--loop", "--privacy", "aggregate", "--bucket-seconds", 1, "--log-dir", tmp_path) as served:
        client = served.connect()
        client.ask("status")
        client.until(lambda event: event["type"] == "aggregate")
    logged = [line for file in tmp_path.iterdir() for line in file.read_bytes().splitlines()]
    for each in (*client.seen, link(), *map(json.loads, [*logged, protocol.MALFORMED, RESET, HEARTBEAT])):
        check(each)
    assert logged


def test_a_later_field_is_allowed():
    later = reading(person("p1")) | {"later": 1}
    later["people"][0]["later"] = later["people"][0]["face"]["later"] = 1
    assert PUBLISHED.is_valid(later)
    assert as_event(later).to_dict() == reading(person("p1"))
    assert as_event({"schema": 1, "type": "later"}) is None


@pytest.mark.parametrize(
    "wrong",
    [
        *({"schema": 2}, {"type": "redding"}, {"time": "1"}, {"people": None}, {"people": [{"id": "p1"}]}),
        *({"label": "glad"}, {"label": None}, {"reason": "uncertain"}, {"confidence": 1.5}, {"valence": -2}),
        *({"box": [0, 0, 1]}, {"scores": {"happy": 1}}, {"face": {"label": "happy"}}, {"speaking": "yes"}),
    ],
    ids=str,
)
def test_a_wrong_event_is_refused(wrong):
    event = reading(person("p1"))
    (event if set(wrong) <= set(event) else event["people"][0]).update(wrong)
    assert not PUBLISHED.is_valid(event)


def test_an_event_comes_from_the_socket_as_it_went_in(demo):
    for event in (*demo, Transcript(2.0, "p1", 0.0, 1.0, "Hello", None)):
        assert as_event(json.loads(protocol.encode(event.to_dict()))) == event
