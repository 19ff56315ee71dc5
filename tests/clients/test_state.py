import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Aggregate, Attention, Enter, Gesture, Head, Leave, Mood, Sound, Visit
from edge_emotion.clients.state import DaemonState
from tests.support.lines import link, person, reading, told


def play(daemon_state, *lines):
    return [passed for line in lines for passed in daemon_state.take(line)]


@pytest.mark.parametrize(
    "cause", [told("daemon", "lost"), told("stream", "paused"), reading()], ids=["lost", "paused", "leave missed"]
)
def test_people_whose_leave_will_not_come_are_made_to_leave(cause):
    daemon_state = DaemonState()
    play(daemon_state, link(), reading(person("p1")), Enter(1.0, "p2", None).to_dict())
    assert [(line["type"], line.get("id")) for line in daemon_state.take(cause)[:-1]] == [
        ("leave", "p1"),
        ("leave", "p2"),
    ]
    assert daemon_state.people == {}


def test_someone_who_leaves_does_so_once():
    passed = play(
        DaemonState(), link(), reading(person("p1")), Leave(1.0, "p1").to_dict(), reading(), told("daemon", "lost")
    )
    assert [line["type"] for line in passed].count("leave") == 1


def test_words_are_passed_on_only_when_asked_for_whatever_field_holds_them():
    quoting = reading(person("p1"))
    quoting["later"] = "my secret"
    quoting["people"][0] |= {"explanation": "Said my secret.", "cues": ["my secret"]}
    quoting["people"][0]["words"] = {**quoting["people"][0]["face"], "text": "my secret"}
    lines = [link(), quoting, {"schema": 1, "type": "transcript", "time": 1.0, "text": "my secret"}]
    passed = play(DaemonState(), *lines)
    assert "secret" not in json.dumps(passed)
    assert passed[1]["people"][0]["words"]["label"] == "happy"
    assert play(DaemonState(transcripts=True), *lines) == lines


DOINGS = [
    Attention(1.0, "p1", True).to_dict(),
    Gesture(1.0, "p1", "nod").to_dict(),
    Sound(1.0, "p1", "laugh").to_dict(),
    Mood(1.0, "p1", "upset", ("voice",)).to_dict(),
    Visit(1.0, "p1", 0.0, 1.0, True, 0.5, None, 0.0, 0.5).to_dict(),
]


def test_what_quotes_nobody_is_passed_on_whole():
    facing = reading(person("p1", head=Head(1.0, 2.0, 3.0), facing=True))
    lines = [link(), facing, *DOINGS, Aggregate(9, 0, 6, None, None, 30.0, 0.5, 1.0, 2.0).to_dict()]
    assert play(DaemonState(), *lines) == lines


@pytest.mark.parametrize("end", [reading(person("p1")), reading(), told("stream", "paused")])
def test_a_client_that_missed_the_mood_event_knows_who_is_upset_until_they_settle_or_go(end):
    daemon_state = DaemonState()
    play(daemon_state, link(), reading(person("p1", upset=True), person("p2")))
    assert daemon_state.upset == {"p1"}
    daemon_state.take(end)
    assert daemon_state.upset == set()


def test_it_is_blind_only_when_every_device_that_is_turned_on_is_dead():
    daemon_state = DaemonState()
    play(daemon_state, link(), told("camera", "lost"))
    assert not daemon_state.blind
    daemon_state.note_link({"camera": True, "microphone": False}, True)
    assert daemon_state.blind
    daemon_state.note_link({"camera": False, "microphone": True}, True)
    assert (daemon_state.blind, daemon_state.dead_devices) == (False, [])


ANY_LINE = st.sampled_from(
    [
        *(link(), link("aggregate"), link(paused=True), told("daemon", "lost")),
        *(told("stream", "paused"), told("stream", "ok"), told("camera", "lost"), told("client", "overloaded", 5)),
        *DOINGS,
        *(reading(), reading(person("p1")), reading(person("p1"), person("p2"))),
        *(Enter(1.0, "p3", "sad").to_dict(), Leave(1.0, "p1").to_dict(), Aggregate(1, 0, 5, {}, None).to_dict()),
    ]
)


@given(st.lists(ANY_LINE), st.lists(ANY_LINE.filter(lambda line: line.get("source") != "daemon")), st.booleans())
def test_once_the_daemon_is_back_in_aggregate_mode_nothing_of_a_person_passes(before, after, transcripts):
    daemon_state = DaemonState(transcripts)
    play(daemon_state, *before, told("daemon", "lost"))
    assert {line["type"] for line in play(daemon_state, link("aggregate"), *after)} <= {"status", "aggregate"}
    assert (daemon_state.people, daemon_state.reading) == ({}, {})
