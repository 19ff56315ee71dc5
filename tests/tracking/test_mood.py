"""Upset and settled, from scripted scores and from real text."""

import pytest

from edge_emotion import Recognizer
from tests.support.results import of_type
from tests.support.script import evidence, face, play, speech, syllables


def moods(events):
    return [(event.id, event.state, event.channels) for event in of_type(events, "mood")]


def showing(label, when, seconds=30, **quality):
    return play(seconds, lambda time: [face(shows=evidence(label if when(time) else "neutral", **quality))])[0]


@pytest.mark.parametrize("label", ["angry", "disgust"])
def test_a_lasting_scowl_is_upset_once_and_settled_when_it_has_passed(label):
    events = showing(label, lambda time: 2 <= time < 12)
    assert moods(events) == [("p1", "upset", ("face",)), ("p1", "settled", ())]
    upset, settled = of_type(events, "mood")
    assert 4 < upset.time < 8
    assert 18 < settled.time < 23


def test_each_reading_says_upset_exactly_between_the_two_events():
    events, readings = play(25, lambda time: [face(shows=evidence("angry" if 2 <= time < 12 else "neutral"))])
    upset, settled = of_type(events, "mood")
    expected = [upset.time <= tick / 10 < settled.time for tick in range(250)]
    assert [people[0].upset for people in readings] == expected


def test_one_short_scowl_is_not_upset_and_several_are():
    assert moods(showing("angry", lambda time: 2 <= time < 3.5)) == []
    assert moods(showing("angry", lambda time: time % 5 < 2)) == [("p1", "upset", ("face",))]


def test_short_scowls_far_apart_do_not_add_up():
    assert moods(showing("angry", lambda time: time % 40 < 1.5, seconds=200)) == []


@pytest.mark.parametrize("label", ["sad", "fear", "surprise", "happy"])
def test_other_emotions_are_not_upset(label):
    assert moods(showing(label, lambda time: True, seconds=10)) == []


def test_a_face_that_is_seen_poorly_is_not_upset():
    assert moods(showing("angry", lambda time: True, seconds=10, quality=0.05)) == []


def test_an_angry_voice_is_upset_though_the_face_rests():
    events, _ = play(8, lambda time: [face(mouth=0.05 * syllables(time))], lambda time: speech(time, evidence("angry")))
    assert moods(events) == [("p1", "upset", ("voice",))]


def test_a_voice_alone_adds_up_across_pauses_and_stays_until_it_has_settled():
    events, _ = play(40, voice=lambda time: speech(time, evidence("angry")) if time % 5 < 0.7 and time < 20 else None)
    upset, settled = of_type(events, "mood")
    assert (upset.state, settled.state, settled.id) == ("upset", "settled", upset.id)
    assert upset.id != "p1", "one short word is too little, and its speaker left in the pause"
    assert (events[-1].type, events[-1].id) == ("leave", upset.id)


def said(*texts, wipe=False):
    recognizer = Recognizer()
    for turn, text in enumerate(texts):
        recognizer.push_text(text, 10.0 * turn)
        if wipe:
            recognizer.wipe()
    return [(state, channels) for _, state, channels in moods(recognizer.poll())]


COMPLAINTS = ("This machine is useless", "I have been waiting for an hour, this is ridiculous")


def test_a_second_complaint_is_upset_and_one_is_not():
    assert said(COMPLAINTS[0]) == []
    assert said(*COMPLAINTS) == [("upset", ("words",))]


def test_polite_refusals_are_not_upset():
    assert said("no thanks", "No, I don't need a receipt", "I don't want that one") == []


def test_a_wipe_forgets_the_complaints_so_far():
    assert said(*COMPLAINTS, wipe=True) == []
