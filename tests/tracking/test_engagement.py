"""Whom a robot should greet, and which faces are only pictures."""

from dataclasses import replace

import numpy as np
import pytest

import edge_emotion
from edge_emotion.events import Reading
from edge_emotion.privacy.aggregation import Aggregator
from tests.support.results import of_type
from tests.support.script import evidence, face, play


def visitor(time, height=0.25, yaw=0.0):
    """A head that sways a little, as a living one does."""
    return replace(face(head=(yaw + 5 * np.sin(time), 0.0, 0.0)), box=(0.4, 0.3, 0.7 * height, height))


def poster(time, x=0.4):
    jitter = np.random.default_rng(round(10 * time)).normal(0, 1, 4)
    return face(x, evidence("angry"), mouth=0.002 * jitter[0], head=tuple(jitter[1:]))


def states(events):
    return [(event.time, event.state) for event in of_type(events, "engagement")]


def test_someone_who_comes_near_and_stays_is_engaged_until_just_before_they_leave():
    events, readings = play(12, lambda t: [visitor(t, np.interp(t, [1, 4], [0.06, 0.24]))] if 1 <= t < 7 else [])
    (engaged, _), (disengaged, _) = states(events)
    assert engaged == pytest.approx(3.5, abs=0.11)
    assert [event.type for event in events[-3:]] == ["engagement", "visit", "leave"]
    assert [person.engaged for (person,) in filter(None, readings)].count(True) == round(10 * (disengaged - engaged))


@pytest.mark.parametrize(
    "faces",
    [
        lambda t: [visitor(t, height=0.08)],
        lambda t: [visitor(t, yaw=60)],
        lambda t: [visitor(t, yaw=0 if 3 < t < 3.7 else 60)],
    ],
    ids=["far off", "turned away", "a glance"],
)
def test_a_passer_by_is_never_engaged(faces):
    assert states(play(8, faces)[0]) == []


def test_someone_outside_the_zone_is_not_engaged():
    assert states(play(5, lambda t: [visitor(t)], zone=((0.8, 0.0, 0.2, 1.0),))[0]) == []


@pytest.mark.parametrize("meanwhile", [lambda t: [], lambda t: [visitor(t, yaw=60)]], ids=["hidden", "looking away"])
def test_three_seconds_do_not_end_an_engagement(meanwhile):
    events, _ = play(12, lambda t: meanwhile(t) if 5 <= t < 8 else [visitor(t)])
    assert [state for _, state in states(events)] == ["engaged"]


def test_someone_who_turns_their_back_for_long_is_disengaged_and_can_be_engaged_again():
    events, _ = play(16, lambda t: [visitor(t, yaw=70 if 5 <= t < 12 else 0)])
    assert [state for _, state in states(events)] == ["engaged", "disengaged", "engaged"]


def test_a_poster_is_never_engaged_and_becomes_scenery_with_no_mood_and_no_visit():
    events, readings = play(60, lambda t: [poster(t)] if t < 40 or 46 <= t < 54 else [])
    assert (states(events), of_type(events, "visit")) == ([], [])
    assert all(person.scenery and not person.upset for people in readings[299:] for person in people)
    assert [event for event in of_type(events, "mood") if event.time > 30] == []
    assert [event.id for event in of_type(events, "leave")] == ["p1", "p2"]


def test_posters_fill_no_bucket():
    _, readings = play(30, lambda t: [poster(t, 0.1), poster(t, 0.7)])
    aggregator = Aggregator(3600, 2)
    aggregator.filter(Reading(tick / 10, 0.0, people, None, None, 0) for tick, people in enumerate(readings))
    assert aggregator.close()[0].visitors is None


def test_someone_who_keeps_still_for_a_minute_stays_a_person():
    _, readings = play(70, lambda t: [visitor(min(t, 8))])
    assert not any(person.scenery for people in readings for person in people)


def test_scenery_that_comes_to_life_is_a_person():
    _, readings = play(36, lambda t: [visitor(max(t - 30, 0))])
    assert (readings[295][0].scenery, readings[-1][0].scenery, readings[-1][0].engaged) == (True, False, True)


@pytest.mark.parametrize(("clip", "engaged"), [("walking", 0), ("walking-and-pause", 3)])
def test_of_real_people_in_a_corridor_only_those_who_stop_are_engaged(data, clip, engaged):
    events = edge_emotion.stream(input=data / f"clips/webcam/face-demographics-{clip}.mp4")
    assert [state for _, state in states(events)].count("engaged") == engaged
