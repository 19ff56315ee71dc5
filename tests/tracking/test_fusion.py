import pytest

from edge_emotion.labels import LABELS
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
