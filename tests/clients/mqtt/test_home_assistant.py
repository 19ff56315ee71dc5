"""The templates are run by Jinja, as Home Assistant runs them."""

import pytest

from edge_emotion import LABELS, Aggregate
from edge_emotion.clients.mqtt.home_assistant import device
from edge_emotion.clients.state import DaemonState
from tests.support.lines import link, person, reading, told

jinja2 = pytest.importorskip("jinja2")
pytest.importorskip("paho.mqtt")


def shown(*lines, aggregating=False):
    from edge_emotion.clients.mqtt.bridge import state_of

    daemon_state, strict = DaemonState(), jinja2.Environment(undefined=jinja2.StrictUndefined)
    for line in lines:
        daemon_state.take(line)
    return {
        name: strict.from_string(entity["value_template"]).render(value_json=state_of(daemon_state))
        for name, entity in device("hall", "edge-emotion/hall", aggregating)["components"].items()
        if "unique_id" in entity
    }


def test_the_entities_show_the_nearest_person():
    people = reading(person("p1", "sad", (0, 0, 0.1, 0.1)), person("p2"), person("p3", "fear", None))
    values = shown(link(), told("camera", "ok"), people)
    assert [values[name] for name in ("expression", "present", "occupancy", "camera")] == ["happy", "3", "ON", "ok"]


def test_an_empty_room_is_not_neutral_and_one_that_is_not_watched_is_not_empty():
    assert [shown(link(), reading())[name] for name in ("expression", "occupancy")] == ["None", "OFF"]
    assert shown(link(), told("stream", "paused"))["occupancy"] == "None"


def test_an_aggregate_shows_until_one_is_held_back():
    full = Aggregate(9, 0, 6, dict.fromkeys(LABELS, 0.14), None).to_dict()
    held = Aggregate(18, 9, None, None, "too_few_visitors").to_dict()
    assert shown(link("aggregate"), full, aggregating=True)["share_happy"] == "0.14"
    assert shown(link("aggregate"), full, held, aggregating=True)["share_happy"] == "None"


@pytest.mark.parametrize("aggregating", [False, True])
def test_a_state_of_the_other_mode_breaks_no_template(aggregating):
    assert shown(link("local" if aggregating else "aggregate"), aggregating=aggregating)["state"] == "running"
