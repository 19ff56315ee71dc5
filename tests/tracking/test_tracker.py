from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Recognizer
from edge_emotion.events import LABELS
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.window import RELEASE
from tests.support.results import of_type
from tests.support.script import evidence, face, play, speech, syllables


def test_an_empty_room_gives_nobody():
    events, readings = play(60)
    assert events == []
    assert set(readings) == {()}


def test_a_visit_is_one_enter_and_one_leave():
    events, _ = play(10, lambda t: [face()] if 1 <= t < 5 else [])
    assert [(event.type, event.id) for event in events] == [("enter", "p1"), ("visit", "p1"), ("leave", "p1")]
    assert events[0].label == "neutral"
    assert (events[0].time, events[-1].time) == pytest.approx((1.2, 8.7), abs=0.11)


def test_a_face_in_a_single_frame_never_enters():
    assert play(5, lambda t: [face()] if t == 2 else [])[0] == []


def test_an_id_survives_an_occlusion_and_has_no_label_meanwhile():
    events, readings = play(6, lambda t: [] if 2 <= t < 3.5 else [face(0.4 if t < 2 else 0.47)])
    assert [event.type for event in events] == ["enter"]
    assert (readings[33][0].label, readings[33][0].reason, readings[33][0].scores) == (None, "no_face", None)
    assert readings[36][0].label == "neutral"


@pytest.mark.parametrize(("returns_to", "ids"), [(0.42, ["p1"]), (0.7, ["p1", "p2"])])
def test_a_face_that_is_hidden_for_three_seconds_is_the_same_person_only_in_the_same_place(returns_to, ids):
    events, _ = play(7, lambda t: [] if 2 <= t < 5.2 else [face(0.4 if t < 2 else returns_to)])
    assert [event.id for event in of_type(events, "enter")] == ids


def test_leave_seconds_holds_for_a_hidden_face_too_if_it_is_set():
    events, _ = play(5, lambda t: [face()] if t < 2 else [], leave_seconds=2.0)
    assert of_type(events, "leave")[0].time == pytest.approx(4.0, abs=0.11)


def test_someone_who_comes_back_later_is_a_new_person():
    events, _ = play(10, lambda t: [] if 2 <= t < 6 else [face()])
    assert [event.id for event in of_type(events, "enter")] == ["p1", "p2"]


def test_two_who_pass_each_other_keep_their_ids():
    def faces(t):
        one, other = 0.1 + 0.15 * t, 0.8 - 0.15 * t
        return [face(one, evidence("happy"))] + ([face(other, evidence("sad"))] if abs(one - other) > 0.08 else [])

    events, readings = play(5, faces)
    assert [event.type for event in events] == ["enter", "enter"]
    assert {person.id: person.label for person in readings[-1]} == {"p1": "happy", "p2": "sad"}


@pytest.mark.parametrize(
    ("start", "lost", "newcomer"),
    [(0.4, 0.65, 0.4), (0.4, 0.15, 0.4), (0.7, 0.9, 0.7), (0.7, 0.9, 0.9)],
    ids=["to the right", "to the left", "out of the picture", "the next comes in by the same edge"],
)
def test_someone_who_takes_the_place_of_one_who_walked_off_is_a_new_person(start, lost, newcomer):
    def faces(t):
        if t <= 3:
            return [face(np.interp(t, [2, 3], [start, lost]))]
        return [face(newcomer)] if t >= 4 else []

    events, readings = play(7, faces)
    assert [person.id for person in readings[-1]] == ["p2"]
    assert [event.id for event in of_type(events, "leave")] == ["p1"]


def test_someone_who_takes_the_place_of_one_who_backed_away_is_a_new_person():
    def faces(t):
        size = np.interp(t, [2, 3, 4], [0.3, 0.18, 0.3])
        return [] if 3 < t < 4 else [replace(face(), box=(0.5 - size / 2, 0.5 - size / 2, size, size))]

    assert [person.id for person in play(7, faces)[1][-1]] == ["p2"]


@pytest.mark.parametrize(("walks", "ids"), [(True, ["p1", "p2"]), (False, ["p1"])])
def test_the_same_picture_of_a_face_gets_a_new_id_only_if_the_last_walked_off(smile, walks, ids):
    recognizer = Recognizer()
    for tick in range(36):
        shift = 45 * max(tick - 8, 0) if walks and tick < 26 else 0
        frame = cv2.warpAffine(smile, np.float32([[1, 0, shift], [0, 1, 0]]), smile.shape[1::-1])
        recognizer.push_frame(np.zeros_like(frame) if 16 <= tick < 26 else frame, tick / 10)
    assert [event.id for event in of_type(recognizer.poll(), "enter")] == ids


def test_someone_who_walks_behind_a_pillar_keeps_their_id():
    events, _ = play(4, lambda t: [] if 1.5 < t < 2.5 else [face(0.05 + 0.2 * t)])
    assert [event.type for event in events] == ["enter"]


def test_someone_who_sways_before_a_slow_camera_keeps_their_id():
    tracker = Tracker(Settings())
    for second in range(10):
        tracker.see(second, [face(0.4 + 0.11 * (second // 2 % 2))])
        assert [person.id for person in tracker.update(second)[1]] == ["p1"]


def test_a_real_change_shows_within_a_second():
    events, _ = play(6, lambda t: [face(shows=evidence("happy" if t >= 3 else "neutral", 0.75))])
    (change,) = of_type(events, "change")
    assert (change.previous, change.label) == ("neutral", "happy")
    assert 3 < change.time <= 4


@pytest.mark.parametrize("leave_seconds", [2, 20])
def test_a_label_does_not_outlive_the_camera(leave_seconds):
    tracker = Tracker(Settings(leave_seconds=leave_seconds))
    labelled = []
    for time in np.arange(60) / 10:
        if time < 1:
            tracker.see(time, [face(shows=evidence("happy"))])
        labelled += [time for person in tracker.update(time)[1] if person.label]
    assert 0.9 <= max(labelled) <= 0.9 + Settings.window_seconds + 0.3


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.floats(0.15, 1)), min_size=12, max_size=12))
def test_a_held_label_never_falls_below_its_floor(script):
    _, readings = play(6, lambda time: [face(shows=evidence(*script[int(2 * time)]))], hold_seconds=2)
    shown = [person.confidence for people in readings for person in people if person.label]
    assert min(shown, default=1) >= round(RELEASE * Settings.min_confidence, 4)


def test_a_twitch_changes_nothing():
    events, _ = play(6, lambda t: [face(shows=evidence("angry" if 3 <= t < 3.25 else "neutral"))])
    assert of_type(events, "change") == []


def test_a_face_between_two_labels_does_not_flicker():
    random = np.random.default_rng(0)

    def torn(_):
        lean = np.clip(random.normal(0, 0.2), -0.44, 0.44)
        return [face(shows=evidence("neutral", 0.45 + lean, sad=0.45 - lean))]

    assert len(of_type(play(300, torn)[0], "change")) <= 6 * 5


@pytest.mark.parametrize(
    ("shows", "reason"), [(evidence(score=0.2), "uncertain"), (evidence(quality=0.05), "low_quality")]
)
def test_weak_evidence_gives_scores_but_no_label(shows, reason):
    (person,) = play(2, lambda t: [face(shows=shows)])[1][-1]
    assert (person.label, person.reason) == (None, reason)
    assert person.scores is not None


def test_the_voice_goes_to_the_mouth_that_moves_with_it():
    def faces(t):
        return [face(0.1), face(0.4, mouth=0.05 * syllables(t)), face(0.7, mouth=0.03 + 0.03 * np.sin(19 * t))]

    events, readings = play(6, faces, lambda t: speech(t) if t >= 1 else None)
    assert len(of_type(events, "enter")) == 3
    assert [(person.speaking, bool(person.voice)) for person in readings[-1]] == [(0, 0), (1, 1), (0, 0)]


def test_a_voice_that_fits_no_mouth_is_a_person_with_no_box():
    events, readings = play(9, lambda t: [face()], lambda t: speech(t, evidence("sad")) if 1 <= t < 5 else None)
    seen, unseen = readings[40]
    assert (seen.label, seen.voice) == ("neutral", None)
    assert (unseen.label, unseen.box, unseen.face, unseen.speaking) == ("sad", None, None, True)
    assert [event.id for event in of_type(events, "leave")] == [unseen.id]


sightings = st.builds(
    face, st.floats(0, 0.9), st.builds(evidence, st.sampled_from(LABELS), st.floats(0.15, 1), st.floats(0, 1))
)


@given(st.lists(st.tuples(st.lists(sightings, max_size=10), st.booleans()), min_size=1, max_size=12), st.integers(1, 8))
def test_events_and_readings_always_agree(script, limit):
    def step(time):
        return script[int(time * 2)]

    events, readings = play(
        len(script) / 2, lambda t: step(t)[0], lambda t: (step(t)[1] and speech(t)) or None, max_people=limit
    )
    present = set()
    for tick, people in enumerate(readings):
        now = [event for event in events if round(event.time * 10) == tick]
        present = (present - {each.id for each in of_type(now, "leave")}) | {each.id for each in of_type(now, "enter")}
        assert present == {person.id for person in people}
        assert len(people) <= limit
        for person in people:
            assert (person.label is None) != (person.reason is None)
            assert person.scores is None or sum(person.scores.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("found_at", [0.7, 0.9])
def test_a_speaker_whose_clip_fades_in_is_one_person(found_at):
    def faces(time):
        return [face(mouth=0.05 * syllables(time))] if time >= found_at else []

    events, readings = play(4, faces, lambda time: speech(time) if time >= 0.4 else None)
    assert [event.id for event in events if event.type == "enter"] == ["p1"]
    assert readings[-1][0].voice and readings[-1][0].face
