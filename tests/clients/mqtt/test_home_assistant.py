"""The templates are run by Jinja, as Home Assistant runs them."""

import json
import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

from edge_emotion import LABELS, Aggregate, Attention, Gesture, Head, Mood, Sound, Visit
from edge_emotion.clients.fleet.protocol import Identity
from edge_emotion.clients.mqtt.home_assistant import device
from edge_emotion.clients.state import DaemonState
from tests.support.lines import link, person, reading, told
from tests.support.schema import check

jinja2 = pytest.importorskip("jinja2")
pytest.importorskip("paho.mqtt")


def shown(*lines, aggregating=False):
    from edge_emotion.clients.mqtt.bridge import state_of

    daemon_state, strict = DaemonState(), jinja2.Environment(undefined=jinja2.StrictUndefined)
    for line in lines:
        daemon_state.take(line)
    check(state_of(daemon_state))
    return {
        name: strict.from_string(entity["value_template"]).render(value_json=state_of(daemon_state))
        for name, entity in device(Identity("hall"), "edge-emotion/hall", aggregating)["components"].items()
        if "unique_id" in entity and "state_topic" not in entity
    }


def test_the_entities_show_the_nearest_person():
    people = reading(person("p1", "sad", (0, 0, 0.1, 0.1)), person("p2"), person("p3", "fear", None))
    values = shown(link(), told("camera", "ok"), people)
    assert [values[name] for name in ("expression", "present", "occupancy", "camera")] == ["happy", "3", "ON", "ok"]


def test_an_empty_room_is_not_neutral_and_one_that_is_not_watched_is_not_empty():
    assert [shown(link(), reading())[name] for name in ("expression", "occupancy")] == ["None", "OFF"]
    assert shown(link(), told("stream", "paused"))["occupancy"] == "None"
    assert shown(link(), told("camera", "lost"), told("microphone", "lost"), reading())["occupancy"] == "None"


def test_the_entities_show_where_the_head_points_and_whether_anyone_is_upset():
    people = reading(
        person("p1", box=(0, 0, 0.1, 0.1), upset=True), person("p2", head=Head(10.0, 0.0, 0.0), facing=True)
    )
    values = shown(link(), people)
    assert [values[name] for name in ("facing", "yaw", "upset")] == ["ON", "10.0", "ON"]


@pytest.mark.parametrize(
    ("event", "event_type"),
    [
        (Attention(1.0, "p1", False), "away"),
        (Gesture(1.0, "p1", "shake"), "shake"),
        (Sound(1.0, "p1", "laugh"), "laugh"),
        (Sound(1.0, "p1", "sigh"), "other"),
        (Mood(1.0, "p1", "upset", ("voice",)), "upset"),
        (Visit(9.0, "p1", 0.0, 7.0, True, 5.0, None, None, None), "visit"),
    ],
)
def test_each_event_fires_its_entity(event, event_type):
    entity = device(Identity("hall"), "edge-emotion/hall", False)["components"][event.type]
    fired = json.loads(jinja2.Template(entity["value_template"]).render(value_json=event.to_dict()))
    assert (fired["event_type"], fired["id"]) == (event_type, "p1") and event_type in entity["event_types"]
    assert entity["state_topic"] == f"edge-emotion/hall/{event.type}"
    assert device(Identity("hall"), "edge-emotion/hall", True)["components"][event.type] == {"platform": "event"}


def test_an_aggregate_shows_until_one_is_held_back():
    full = Aggregate(9, 0, 6, dict.fromkeys(LABELS, 0.14), None).to_dict()
    held = Aggregate(18, 9, None, None, "too_few_visitors").to_dict()
    assert shown(link("aggregate"), full, aggregating=True)["share_happy"] == "0.14"
    assert shown(link("aggregate"), full, held, aggregating=True)["share_happy"] == "None"


@pytest.mark.parametrize("aggregating", [False, True])
def test_a_state_of_the_other_mode_breaks_no_template(aggregating):
    assert shown(link("local" if aggregating else "aggregate"), aggregating=aggregating)["state"] == "running"


@pytest.mark.parametrize("aggregating", [False, True])
def test_the_manuals_pattern_keeps_every_entity_out_of_the_recorder(aggregating):
    manual = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[3] / "docs").rglob("*.md"))
    (pattern,) = re.findall(r'entity_globs: \["(.+)"\]', manual)
    components = device(Identity("Hall-2_", "München"), "root", aggregating)["components"].values()
    ids = [entity["default_entity_id"] for entity in components if "unique_id" in entity]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch(r"[a-z_]+\.edge_emotion_munchen_hall_2(_[a-z]+)+", each) for each in ids)
    assert all(fnmatch(each, pattern) and fnmatch(each.replace(".", ".lobby_"), pattern) for each in ids)


def test_nothing_of_one_person_gets_statistics_that_are_never_purged():
    components = device(Identity("hall"), "root", aggregating=False)["components"]
    assert [name for name, entity in components.items() if "state_class" in entity] == ["present"]
