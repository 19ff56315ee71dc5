"""`run` also holds the output of every command in every other test against the schema."""

import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

import edge_emotion
from edge_emotion import Attention, Channel, Gesture, Mood, Person, Sound, stream
from edge_emotion.clients.connection import as_event
from edge_emotion.clients.dashboard.broadcaster import RESET, Broadcaster
from edge_emotion.daemon import protocol
from edge_emotion.events import Cue, Result, Transcript
from edge_emotion.privacy.aggregation import Aggregator
from tests.support.daemon import daemon
from tests.support.lines import link, person, reading
from tests.support.schema import SCHEMA, check
from tools.schema.generate import SCHEMA_FILE, schema_text

jsonschema = pytest.importorskip("jsonschema")
PUBLISHED = jsonschema.Draft202012Validator(SCHEMA)
RELEASED = json.loads((Path(__file__).parent / "support" / "events-0.1.0.schema.json").read_text("utf-8"))
SIGNALS = (
    Attention(1.0, "p1", True),
    Gesture(1.0, "p1", "nod"),
    Sound(1.0, "p1", "laugh"),
    Mood(1.0, "p1", "upset", ("voice",)),
)
PACKAGE = Path(edge_emotion.__file__).parent


@pytest.fixture(scope="module")
def demo():
    with stream(demo=True, duration=7, explain=True) as events:
        return list(events)


def test_the_schema_is_one():
    PUBLISHED.check_schema(SCHEMA)


def test_the_schema_is_current():
    assert SCHEMA_FILE.read_text("utf-8") == schema_text(), "Run `python -m tools.manual`."


def lost_rules(released, current, path=""):
    """Where `current` lacks a rule of `released`. A list of rules may have grown; an `enum` may not."""
    if isinstance(released, dict) and isinstance(current, dict):
        keys = [key for key in released if key != "description"]
        return [lost for key in keys for lost in lost_rules(released[key], current.get(key), f"{path}/{key}")]
    if path.endswith(("/required", "/allOf")) or path == "/properties/type/enum":
        return [f"{path}: {rule}" for rule in released if rule not in (current or [])]
    return [] if released == current else [path]


def test_the_schema_keeps_every_rule_of_the_released_one():
    assert lost_rules(RELEASED, SCHEMA) == []


def test_a_loosened_rule_is_noticed():
    loosened = json.loads(json.dumps(SCHEMA))
    del loosened["$defs"]["person"]["properties"]["valence"]["maximum"]
    loosened["$defs"]["leave"]["required"].remove("id")
    assert lost_rules(RELEASED, loosened) == ["/$defs/leave/required: id", "/$defs/person/properties/valence/maximum"]


def test_the_schema_requires_nothing_that_a_released_log_lacks():
    for name, released in RELEASED["$defs"].items():
        assert set(SCHEMA["$defs"][name].get("required", ())) == set(released.get("required", ())), name


def test_it_has_every_type_that_the_source_names():
    source = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    named = set(re.findall(r'(?:"type": |type: ClassVar\[Literal\[)"(\w+)"', source))
    assert named == set(SCHEMA["properties"]["type"]["enum"])


def test_it_has_every_field_of_every_result_and_requires_those_that_are_always_there():
    kinds = {kind.type: kind for kind in Result.__subclasses__()} | {"person": Person, "channel": Channel, "cue": Cue}
    for name, kind in kinds.items():
        declared, described = {field.name for field in fields(kind)}, SCHEMA["$defs"][name]
        assert set(described["required"]) <= declared <= set(described["properties"]), name


def test_every_event_of_a_stream_is_valid(demo):
    for event in demo:
        check(event.to_dict())
    assert {event.type for event in demo} - {"attention", "engagement", "utterance", "visit"} == {
        "status",
        "enter",
        "reading",
        "change",
        "leave",
    }


def test_all_that_is_served_or_logged_is_valid(tmp_path):
    with daemon("--demo", "--loop", "--privacy", "aggregate", "--bucket-seconds", 1, "--log-dir", tmp_path) as served:
        client = served.connect()
        client.ask("status")
        client.until(lambda event: event["type"] == "aggregate")
    logged = [line for file in tmp_path.glob("events-*") for line in file.read_bytes().splitlines()]
    heartbeat = Broadcaster().heartbeat()
    for each in (*client.seen, link(), *map(json.loads, [*logged, protocol.MALFORMED, RESET, heartbeat])):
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


def test_attention_gestures_sounds_and_moods_are_valid():
    for event in SIGNALS:
        check(event.to_dict())


def test_aggregate_mode_lets_no_attention_gesture_sound_or_mood_out():
    assert Aggregator(60, 2).filter(SIGNALS) == []


def test_an_event_comes_from_the_socket_as_it_went_in(demo):
    for event in (*demo, Transcript(2.0, "p1", 0.0, 1.0, "Hello", None), *SIGNALS):
        assert as_event(json.loads(protocol.encode(event.to_dict()))) == event
