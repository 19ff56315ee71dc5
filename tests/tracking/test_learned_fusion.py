"""The shipped fusion model, on scripted evidence."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.events import LABELS
from edge_emotion.perception import specs
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.tracking.fusion import fuse
from edge_emotion.tracking.learned_fusion import STEP_SECONDS, STEPS, EvidenceHistory, steady_weights
from tests.support.script import evidence, face, play, speech, syllables

ANY = st.builds(evidence, st.sampled_from(LABELS), st.floats(0.15, 1), st.floats(0, 1))


@pytest.fixture(scope="module")
def model():
    return specs.fusion_model(Bundle())


def fused(model, seen, heard):
    return fuse(seen, heard, learned=steady_weights(model, seen, heard))


def winner(result):
    return LABELS[result.scores.argmax()]


@pytest.mark.parametrize("label", ["angry", "sad", "fear", "happy"])
def test_a_resting_face_does_not_veto_a_clear_voice(model, label):
    result = fused(model, evidence("neutral", 0.9), evidence(label, 0.85))
    assert (winner(result), result.conflict) == (label, True)


def test_a_plain_voice_does_not_veto_a_smile(model):
    assert winner(fused(model, evidence("happy", 0.95), evidence("neutral", 0.7))) == "happy"


def test_a_doubtful_voice_leaves_a_resting_face_neutral(model):
    assert winner(fused(model, evidence("neutral", 0.9), evidence("sad", 0.35, neutral=0.3))) == "neutral"


def test_two_unsure_channels_that_agree_are_surer_together(model):
    assert fused(model, evidence("sad", 0.45), evidence("sad", 0.45)).scores.max() > 0.5


def test_a_channel_weighs_less_when_its_quality_is_poor(model):
    clear, poor = (fused(model, evidence("happy", quality=each), evidence("sad")) for each in (1.0, 0.2))
    assert poor.weights["face"] < clear.weights["face"]
    assert winner(poor) == "sad"


@given(ANY, ANY)
def test_scores_and_weights_add_up_to_one(model, seen, heard):
    result = fused(model, seen, heard)
    assert (result.scores.sum(), sum(result.weights.values())) == pytest.approx((1, 1))


@given(ANY)
def test_a_channel_that_has_faded_away_leaves_the_other_as_it_is(model, seen):
    seen = evidence(LABELS[seen.scores.argmax()], seen.scores.max())
    assert fused(model, seen, evidence("fear", quality=0.0)).scores == pytest.approx(seen.scores, abs=1e-3)


def test_the_history_holds_only_the_last_seconds():
    asked = []

    def recording_model(history):
        asked.append(history.copy())
        return [np.zeros(3 * len(LABELS))]

    history = EvidenceHistory(recording_model)
    for time in (0.0, STEP_SECONDS, STEP_SECONDS * (STEPS + 1)):
        history.fusion_weights(time, evidence("happy"), evidence("sad"), speaking=True)
    assert [int(each[0].any(0).sum()) for each in asked] == [1, 2, 1]


def test_live_an_angry_voice_shows_through_a_resting_face_and_then_passes(model):
    def voice(time):
        return speech(time, evidence("angry", 0.85)) if 2 <= time < 5 else None

    _, readings = play(9, lambda time: [face(mouth=syllables(time))], voice, fusion_model=model)
    assert [readings[tick][0].label for tick in (15, 45, 89)] == ["neutral", "angry", "neutral"]
