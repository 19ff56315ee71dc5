"""Facing the device, nods and shakes, from scripted head poses."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edge_emotion import Head, stream
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import PersonSummary
from edge_emotion.tracking.tracker import Tracker
from tests.support.results import of_type, people
from tests.support.script import Ears, face, play, speech
from tools.common.workspace import Workspace
from tools.scoring import head_motion
from tools.scoring.attention import gestures_in


def turning(yaw=lambda time: 0, pitch=lambda time: 0, seconds=8, **settings):
    return play(seconds, lambda time: [face(head=(yaw(time), pitch(time), 0))], **settings)


def attention(events):
    return [(event.time, event.facing) for event in of_type(events, "attention")]


def test_someone_who_enters_facing_the_device_has_an_attention_event_at_once():
    events, readings = turning(lambda time: 12.34)
    assert [event.type for event in events] == ["enter", "attention"]
    assert (readings[0][0].head, readings[0][0].facing) == (Head(12.3, 0, 0), True)


def test_a_passer_by_in_profile_has_no_attention_event():
    events, readings = turning(lambda time: 60)
    assert attention(events) == []
    assert {person.facing for (person,) in readings} == {False}


def test_turning_to_the_device_and_away_are_each_one_event_within_a_second():
    events, _ = turning(lambda time: 0 if 2 <= time < 5 else -60)
    assert attention(events) == [(2.4, True), (5.6, False)]


@pytest.mark.parametrize(("usual", "brief", "expected"), [(0, 60, [(0.0, True)]), (60, 0, [])])
def test_a_glance_changes_nothing(usual, brief, expected):
    assert attention(turning(lambda time: brief if 3 <= time < 3.35 else usual)[0]) == expected


def test_a_head_at_the_limit_does_not_flicker():
    random = np.random.default_rng(0)
    assert len(attention(turning(lambda time: random.normal(25, 4), seconds=60)[0])) == 1


def test_facing_is_measured_from_where_the_screen_is():
    screen = {"screen_yaw": 40, "screen_pitch": -20}
    assert turning(lambda time: 40, lambda time: -20, 1, **screen)[1][-1][0].facing is True
    assert turning(seconds=1, **screen)[1][-1][0].facing is False


def test_a_face_that_is_lost_has_no_pose_and_has_turned_away_before_it_leaves():
    events, readings = play(5, lambda time: [face(head=(0, 0, 0))] if time < 2 else [])
    assert [facing for _, facing in attention(events)] == [True, False]
    assert (readings[32][0].head, readings[32][0].facing) == (None, False)


def test_a_voice_with_no_face_has_no_pose_and_no_facing():
    (person,) = play(2, voice=speech)[1][-1]
    assert (person.head, person.facing) == (None, None)


def test_a_hosts_text_goes_to_the_one_of_two_who_faces_the_device():
    tracker = Tracker(Settings())
    tracker.see(0.0, [face(0.1, head=(60, 0, 0)), face(0.7, head=(0, 0, 0))])
    tracker.update(0.0)
    assert Ears(tracker).speakers.author_of(0.0, 0.0).id == "p2"


def test_a_summary_has_the_mean_pose():
    person = PersonSummary()
    person.see(0, face(head=(10, 0, -4)))
    person.see(1, face(head=(20, 6, -4)))
    assert person.fields("no_face", 0.35, None)["head"] == Head(15, 3, -4)


@pytest.mark.parametrize("rate", [10, 15, 30])
@pytest.mark.parametrize(("name", "cycles"), [("nod", 1), ("nod", 4), ("shake", 2), ("shake", 4)])
def test_nine_in_ten_synthetic_gestures_give_one_event_within_a_second(name, cycles, rate):
    random = np.random.default_rng(2)
    found = 0
    for _ in range(10):
        poses = head_motion.with_jitter(head_motion.synthetic_gesture(name, cycles, random, rate), random)
        events = gestures_in(poses, Settings(), rate)
        found += [event.name for event in events] == [name] and events[0].time <= head_motion.LEAD_IN_SECONDS + 1
    assert found >= 9


def wave(time, hertz):
    return np.sin(2 * np.pi * hertz * time)


@pytest.mark.parametrize(
    "motion",
    [
        {"yaw": lambda time: 40 * wave(time, 0.4)},
        {"yaw": lambda time: np.interp(time, [2, 2.2, 2.4], [0, 35, 0])},
        {"pitch": lambda time: np.interp(time, [2, 2.2, 3, 3.2], [0, -25, -25, 0])},
        {"pitch": lambda time: 2 * wave(time, 2)},
        {"yaw": lambda time: 12 * wave(time, 2), "pitch": lambda time: 12 * wave(time + 0.125, 2)},
    ],
    ids=["looking around", "a glance aside", "a look at one's hands", "a small bob", "a circle"],
)
def test_other_motion_is_no_gesture(motion):
    assert of_type(turning(**motion)[0], "gesture") == []


@pytest.mark.parametrize(("height", "gestures"), [(0.06, 0), (0.1, 1)])
def test_a_face_that_is_far_away_makes_no_gestures(height, gestures):
    def faces(time):
        return [replace(face(head=(10 * wave(time, 2), 0, 0)), box=(0.4, 0.3, height, height))]

    assert len(of_type(play(3, faces)[0], "gesture")) == gestures


@pytest.mark.parametrize(("degrees", "talking", "nods"), [(9, False, 1), (9, True, 0), (14, True, 1)])
def test_someone_who_talks_must_nod_more_clearly(degrees, talking, nods):
    def faces(time):
        return [face(mouth=0.08 * abs(wave(time, 2)) * talking, head=(0, degrees / 2 * wave(time, 2), 0))]

    assert len(of_type(play(3, faces)[0], "gesture")) == nods


def test_two_shakes_with_a_rest_between_are_two_events_and_the_person_still_faces_the_device():
    events, _ = turning(lambda time: 20 * wave(time, 2) if 1 <= time < 2.5 or 5 <= time < 6.5 else 0)
    assert [event.name for event in of_type(events, "gesture")] == ["shake", "shake"]
    assert attention(events) == [(0.0, True)]


@pytest.mark.slow
def test_people_who_talk_give_under_one_gesture_a_minute(data):
    random = np.random.default_rng(0)
    clips = head_motion.talkers(Workspace(data), "valid")
    found = sum(len(gestures_in(head_motion.with_jitter(poses, random), Settings())) for poses in clips)
    assert found < sum(map(len, clips)) / head_motion.FRAME_RATE / 60


@pytest.mark.parametrize(("clip", "facing"), [("female", False), ("male", True)])
def test_a_real_profile_does_not_face_the_device_and_a_real_full_face_does(data, clip, facing):
    with stream(input=data / f"clips/webcam/head-pose-face-detection-{clip}.mp4", duration=0.5) as events:
        assert {person.facing for person in people(list(events))} == {facing}


@pytest.mark.parametrize(("clip", "greeted"), [("female", False), ("male", True)])
def test_the_greeter_leaves_someone_in_profile_alone(data, clip, greeted, monkeypatch, capsys):
    path = data / f"clips/webcam/head-pose-face-detection-{clip}.mp4"
    monkeypatch.setattr("edge_emotion.stream", lambda demo: stream(input=path, duration=1.5))
    runpy.run_path(str(Path(__file__).parents[2] / "examples/kiosk_greeter.py"))
    assert ("Hello" in capsys.readouterr().out) == greeted
