import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.events import LABELS
from edge_emotion.tracking.fusion import fuse, result_fields
from tests.support.script import evidence


def winner(fused):
    return LABELS[fused.scores.argmax()]


def test_no_channel_gives_nothing_and_a_reason():
    fields = result_fields(fuse(None, None), None, "no_evidence", 0.35)
    assert (fields["label"], fields["scores"], fields["reason"]) == (None, None, "no_evidence")


@pytest.mark.parametrize("quality", [0.0, 1.0])
def test_one_channel_alone_is_unchanged(quality):
    alone = evidence("sad", 0.7, quality)
    assert fuse(alone, None).scores == pytest.approx(alone.scores)
    assert fuse(None, alone).scores == pytest.approx(alone.scores)


def test_the_clearer_channel_wins():
    assert winner(fuse(evidence("happy"), evidence("sad", quality=0.2))) == "happy"
    assert winner(fuse(evidence("happy", quality=0.2), evidence("sad"))) == "sad"


def test_a_sure_channel_beats_an_unsure_one():
    assert winner(fuse(evidence("neutral", 0.3), evidence("angry", 0.95))) == "angry"


def test_conflict_needs_two_confident_and_clear_channels_that_differ():
    assert fuse(evidence("happy"), evidence("sad")).conflict
    assert not fuse(evidence("happy"), evidence("happy")).conflict
    assert not fuse(evidence("happy"), evidence("sad", 0.4)).conflict
    assert not fuse(evidence("happy"), evidence("sad", quality=0.1)).conflict


def test_valence_and_arousal_follow_the_scores():
    happy, sad, angry = (
        result_fields(fuse(evidence(each), None), each, "", 0.35) for each in ("happy", "sad", "angry")
    )
    assert happy["valence"] > 0.5 > -0.5 > sad["valence"]
    assert angry["arousal"] > 0.5 > 0 > sad["arousal"]


def test_words_alone_are_unchanged():
    assert fuse(None, None, evidence("sad", 0.7)).scores == pytest.approx(evidence("sad", 0.7).scores)


@pytest.mark.parametrize("channel", [0, 1])
@pytest.mark.parametrize("flat", [evidence("neutral", 0.98), evidence("sad", 0.18)], ids=["neutral", "unsure"])
def test_flat_words_do_not_wash_out_or_contradict_a_clear_face_or_voice(channel, flat):
    shown = [evidence("happy", 0.65, 0.8) if place == channel else None for place in (0, 1)]
    fused = fuse(*shown, flat)
    assert (fused.scores[LABELS.index("happy")] > 0.6, fused.conflict) == (True, False)


def test_flat_words_do_not_vouch_for_a_poor_face():
    assert fuse(evidence("angry", quality=0.08), None, evidence("neutral")).quality == 0.08


def test_charged_words_show_through_a_calm_face_and_voice():
    fused = fuse(evidence("neutral", 0.95), evidence("neutral", 0.9), evidence("sad", 0.5, fear=0.25, neutral=0.1))
    assert (winner(fused), fused.scores.max() > 0.35) == ("sad", True)


def test_charged_words_do_not_overrule_a_clear_face_but_are_a_conflict():
    fused = fuse(evidence("happy"), None, evidence("angry"))
    assert (winner(fused), fused.conflict) == ("happy", True)


ANY = st.none() | st.builds(evidence, st.sampled_from(LABELS), st.floats(0.15, 1), st.floats(0, 1))


@given(ANY, ANY, ANY)
def test_scores_and_weights_always_add_up_to_one(face, voice, words):
    if fused := fuse(face, voice, words):
        assert (fused.scores.sum(), sum(fused.weights.values())) == pytest.approx((1, 1))
        assert fused.scores.min() >= 0
    assert (fused is None) == (not (face or voice or words))
