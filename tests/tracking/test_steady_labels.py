"""How evidence adds up over time: the voice from a calm start, and the face against its own resting face."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.events import LABELS
from edge_emotion.tracking.dynamics import FITTED
from edge_emotion.tracking.resting_expression import RestingExpression
from edge_emotion.tracking.voice_memory import VoiceMemory
from tests.support.results import of_type
from tests.support.script import evidence, face, play, speech

ANY = st.builds(evidence, st.sampled_from(LABELS), st.floats(0.15, 1), st.floats(0, 1))


def labels(readings):
    return [person.label for people in readings for person in people]


def test_a_doubtful_voice_moves_no_label():
    def wavering(time):
        return speech(time, evidence(LABELS[1 + int(time) % 6], 0.45, neutral=0.25))

    events, readings = play(30, voice=wavering)
    assert set(labels(readings)) == {"neutral"}
    assert of_type(events, "mood") == []


def test_a_clear_voice_shows_within_three_seconds_however_long_it_was_calm():
    events, _ = play(66, voice=lambda time: speech(time, evidence("angry" if time >= 60 else "neutral")))
    (change,) = of_type(events, "change")
    assert change.label == "angry"
    assert 60 < change.time <= 63


@pytest.mark.parametrize("onset", np.arange(9, 14, 0.5))
def test_a_long_turn_that_is_cut_does_not_bring_the_earlier_label_back(onset):
    events, _ = play(18, voice=lambda time: speech(time, evidence("angry" if time >= onset else "neutral")))
    assert [change.label for change in of_type(events, "change")] == ["angry"]


def test_a_label_lasts_through_a_breath():
    _, readings = play(12, voice=lambda time: speech(time, evidence("sad")) if time % 4 < 2.8 else None)
    assert set(labels(readings[20:])) == {"sad"}


def heard(*turns, spoken=True):
    """The scores after some turns, each of which is a start, an end and its evidence."""
    memory = VoiceMemory(1.0, FITTED)
    for start, end, says in turns:
        for time in np.arange(start, end, 0.2):
            memory.add(time, says, time - start + 0.2, spoken)
    return memory.mean(turns[-1][1]).scores


def test_one_turn_still_counts_in_the_next_and_not_a_minute_later():
    angry = evidence("angry", 0.7)
    earlier = ([], [(65, 68, angry)], [(65, 68, evidence("neutral", 0.7))], [(0, 3, angry)])
    alone, after_anger, after_calm, late = (heard(*before, (70, 70.4, angry))[3] for before in earlier)
    assert after_anger > alone > after_calm + 0.05
    assert late == pytest.approx(alone, abs=0.001)


def test_a_laugh_gets_no_lead_for_neutral():
    laugh = (0, 1, evidence("happy", 0.5, neutral=0.3))
    assert (LABELS[heard(laugh).argmax()], LABELS[heard(laugh, spoken=False).argmax()]) == ("neutral", "happy")


@pytest.mark.parametrize("label", ["angry", "happy", "sad"])
def test_an_expression_that_someone_arrives_with_is_never_cancelled(label):
    shows = evidence(label, 0.5, neutral=0.4)
    _, readings = play(90, lambda time: [face(shows=shows)])
    assert set(labels(readings)) == {label}
    assert readings[-1][0].confidence == pytest.approx(0.5)


def test_a_slight_frown_shows_on_a_face_that_is_blank_at_rest_and_not_on_a_stranger():
    blank = evidence("neutral", 0.99)
    frown = evidence("neutral", 0.6, angry=0.35)

    def faces(time):
        return [face(0.2, blank if time < 5 else frown), *([face(0.7, frown)] if time >= 5 else [])]

    assert [person.label for person in play(8, faces)[1][-1]] == ["angry", "neutral"]


def test_the_resting_face_goes_with_the_person():
    def faces(time):
        return (
            []
            if 5 <= time < 12
            else [face(shows=evidence("neutral", 0.99 if time < 5 else 0.6, angry=0.35 * (time > 5)))]
        )

    (newcomer,) = play(15, faces)[1][-1]
    assert (newcomer.id, newcomer.label) == ("p2", "neutral")


@given(st.lists(ANY, max_size=40), st.sampled_from(LABELS[1:]))
def test_whatever_came_before_a_clear_expression_is_not_read_as_neutral(before, label):
    resting = RestingExpression(FITTED)
    for tick, each in enumerate(before):
        resting.relative(0.2 * tick, each)
    scores = resting.relative(10, evidence(label, 0.8, neutral=0.15)).scores
    assert scores.sum() == pytest.approx(1)
    assert LABELS[scores.argmax()] == label
