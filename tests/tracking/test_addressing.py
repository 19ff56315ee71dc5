from types import SimpleNamespace

import pytest

from edge_emotion.evidence import Nearness
from edge_emotion.tracking.addressing import is_addressed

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
