from types import SimpleNamespace

import numpy as np
import pytest

from edge_emotion import Recognizer
from edge_emotion.evidence import Nearness
from edge_emotion.tracking.addressing import is_addressed
from tests.support.results import of_type

NEAR = Nearness(True, True, -20)
SOFT = Nearness(False, True, -35)
ROOM = Nearness(False, False, -45)


def face(engaged, masked=False):
    engagement = SimpleNamespace(engaged=engaged)
    return SimpleNamespace(motion=True, engagement=engagement, sighting=SimpleNamespace(masked=masked))


@pytest.mark.parametrize(
    ("speaker", "nearness", "others", "addressed"),
    [
        (face(True), SOFT, [], True),
        (face(True), ROOM, [], False),
        (face(False), NEAR, [face(True)], False),
        (None, NEAR, [], False),
        (None, NEAR, [face(True)], False),
        (None, NEAR, [face(True, masked=True)], True),
        (None, SOFT, [face(True, masked=True)], False),
    ],
)
def test_with_a_camera_an_engaged_person_must_have_spoken(speaker, nearness, others, addressed):
    assert is_addressed(speaker, nearness, others, camera_works=True) == addressed


def test_without_a_camera_the_voice_must_be_near():
    assert [is_addressed(None, each, [], camera_works=False) for each in (NEAR, SOFT)] == [True, False]


@pytest.mark.parametrize(
    ("view", "addressed"), [("talker", True), ("empty room", False), ("black", True), (None, True)]
)
def test_the_same_voice_is_addressed_unless_a_working_camera_shows_nobody(demo_frames, speech, view, addressed):
    wall = np.random.default_rng(0).integers(90, 160, demo_frames[0].shape, np.uint8)
    sound = np.r_[speech, np.zeros(16_000, np.float32)]
    with Recognizer() as recognizer:
        for tenth in range(60):
            recognizer.push_audio(sound[tenth * 1600 :][:1600], 16_000, tenth / 10)
            if view:
                frames = {"talker": demo_frames[tenth], "empty room": wall, "black": 0 * wall}
                recognizer.push_frame(frames[view], tenth / 10)
    assert {each.addressed for each in of_type(recognizer.poll(), "utterance")} == {addressed}
