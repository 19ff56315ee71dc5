import asyncio
import json
import signal
import subprocess

import pytest

from edge_emotion import LABELS, InputError, Leave, Reading, analyze, stream
from edge_emotion.pipeline.recording import DEMO
from tests.support.results import COMMAND, of_type, people, timeless


@pytest.fixture(scope="module")
def demo():
    with stream(demo=True) as events:
        return list(events)


def test_the_demo_says_that_it_is_synthetic(demo):
    assert demo[0].state == "synthetic"


def test_the_demo_is_one_person_whose_changes_show_within_a_second(demo):
    assert [(event.type, event.id) for event in demo if event.type in ("enter", "leave")] == [
        ("enter", "p1"),
        ("leave", "p1"),
    ]
    changes = of_type(demo, "change")
    assert [change.label for change in changes if change.label != "neutral"] == ["happy", "surprise"]
    for label, begins in (("happy", 5.3), ("surprise", 8.3)):
        assert 0 < next(change.time for change in changes if change.label == label) - begins <= 1


def test_a_reading_has_the_published_fields(demo):
    reading = next(each for each in of_type(demo, "reading") if each.people[0].voice).to_dict()
    assert (reading["schema"], reading["type"]) == (1, "reading")
    assert {"time", "latency_ms"} < set(reading)
    (person,) = reading["people"]
    published = (
        "id label reason confidence scores valence arousal box speaking conflict face voice words head facing upset"
    )
    assert list(person) == [*published.split(), "engaged", "scenery"]
    assert tuple(person["scores"]) == tuple(person["face"]["scores"]) == LABELS
    assert person["face"]["weight"] + person["voice"]["weight"] == pytest.approx(1, abs=0.002)


def test_async_iteration_gives_the_same_events_again(demo):
    async def collect():
        async with stream(demo=True) as events:
            return [event async for event in events]

    assert timeless(asyncio.run(collect())) == timeless(demo)


def test_duration_is_in_source_time():
    with stream(demo=True, duration=2) as events:
        assert len(of_type(events, "reading")) == 20


@pytest.mark.parametrize(("off", "missing", "left"), [("camera", "face", "voice"), ("mic", "voice", "face")])
def test_a_channel_of_a_recording_can_be_left_off(off, missing, left):
    with stream(demo=True, duration=4, **{off: False}) as events:
        found = people(events)
    assert not any(getattr(person, missing) for person in found)
    assert any(getattr(person, left) for person in found)


def test_close_gives_the_visit_and_the_leave_and_ends_the_iteration():
    events = stream(demo=True, mic=False)
    next(event for event in events if event.time >= 3 and event.type == "reading")
    events.close()
    assert [(event.type, event.id) for event in events] == [("engagement", "p1"), ("visit", "p1"), ("leave", "p1")]


def test_ctrl_c_in_run_still_calls_back_with_the_last_events():
    def interrupt(reading):
        if reading.time >= 0.2:
            raise KeyboardInterrupt

    left = []
    events = stream(demo=True, mic=False)
    events.on(Reading, interrupt)
    events.on(Leave, left.append)
    with pytest.raises(KeyboardInterrupt):
        events.run()
    assert [event.id for event in left] == ["p1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "privacy", "last"),
    [(signal.SIGINT, "local", ["visit", "leave"]), (signal.SIGTERM, "aggregate", ["aggregate"])],
)
def test_a_signal_ends_the_command_with_its_last_events(number, privacy, last):
    command = [*COMMAND, "stream", "--demo", "--loop", "--privacy", privacy, "--bucket-seconds", "3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        events = map(json.loads, process.stdout)
        next(event for event in events if event["time"] >= 3)
        process.send_signal(number)
        rest = list(events)
    assert (process.returncode, [event["type"] for event in rest[-len(last) :]]) == (0, last)


def test_a_channel_that_the_settings_file_turns_off_stays_off_for_a_recording(tmp_path):
    (config := tmp_path / "a.toml").write_text("mic = false")
    with stream(input=DEMO, duration=3, config=config) as events:
        assert {person.voice for person in people(events)} == {None}
    assert analyze(DEMO, config=config).voice is None


def test_analyze_refuses_what_is_neither_a_path_nor_an_array():
    with pytest.raises(InputError, match="Give the path of one file, not list"):
        analyze([DEMO, DEMO])
