import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import LABELS, Visit, stream
from edge_emotion.events import left_happier
from edge_emotion.evidence import Sighting
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from tests.support.results import of_type
from tests.support.script import Ears, evidence, face, play, speech


def visits(*arguments, **settings):
    return of_type(play(*arguments, leave_seconds=2, **settings)[0], "visit")


@pytest.mark.parametrize("leave_seconds", [0.5, 2, 6])
def test_a_visit_leaves_out_the_wait_and_comes_just_before_the_leave(leave_seconds):
    events, _ = play(13, lambda time: [face()] if 1 <= time <= 6 else [], leave_seconds=leave_seconds)
    visit, leave = events[-2:]
    assert (visit.type, visit.id, visit.time) == ("visit", leave.id, leave.time)
    assert (visit.start, visit.seconds, visit.seen, visit.counted) == (1.0, 5.0, True, True)


@pytest.mark.parametrize(("first", "last", "happier"), [("sad", "happy", True), ("happy", "sad", False)])
def test_a_visit_tells_how_it_began_and_ended(first, last, happier):
    (visit,) = visits(15, lambda time: [face(shows=evidence(first if time < 6 else last))] if time < 12 else [])
    assert left_happier(visit.first_valence, visit.last_valence) is happier
    assert visit.shares[first] == pytest.approx(0.55, abs=0.08)
    assert visit.shares[last] == pytest.approx(0.45, abs=0.08)


def test_a_face_that_could_not_be_read_is_a_visit_with_no_shares():
    (visit,) = visits(6, lambda time: [face(shows=evidence(quality=0.01))] if time < 3 else [])
    assert (visit.counted, visit.shares) == (True, None)


def test_facing_seconds_is_the_time_for_which_they_faced_the_device():
    def turning_away(time):
        head = (0.0 if time < 4 else 70.0, 0.0, 0.0)
        return [Sighting((0.45, 0.4, 0.1, 0.15), 0.0, evidence(), head=head)] if time < 10 else []

    (visit,) = visits(13, turning_away)
    assert visit.facing_seconds == pytest.approx(4, abs=1.2)


def test_a_voice_beside_a_working_camera_is_marked_and_not_counted():
    (visit,) = visits(8, voice=lambda time: speech(time) if 1 < time < 4 else None)
    assert (visit.seen, visit.counted) == (False, False)


def test_a_voice_counts_when_there_is_no_camera():
    tracker = Tracker(Settings())
    ears = Ears(tracker)
    for tick in range(30):
        ears.hear(tick / 10, speech(tick / 10))
        tracker.update(tick / 10)
    (visit,) = of_type(tracker.close(3.0), "visit")
    assert (visit.seen, visit.counted, visit.seconds) == (False, True, pytest.approx(2.9, abs=0.21))


@pytest.mark.parametrize("settings", [{"zone": ((0.0, 0.0, 0.3, 1.0),)}, {"min_face_size": 0.2}])
def test_a_passer_by_enters_and_leaves_with_no_visit(settings):
    events, _ = play(7, lambda time: [face(x=0.6)] if time < 3 else [], **settings)
    assert (len(of_type(events, "leave")), of_type(events, "visit")) == (1, [])


def test_a_visit_lasts_only_while_the_face_is_in_the_zone():
    (visit,) = visits(19, lambda time: [face(x=0.05 * time)] if time < 16 else [], zone=((0.3, 0.0, 0.2, 1.0),))
    assert (visit.start, visit.seconds) == pytest.approx((5, 4), abs=0.3)


@given(st.lists(st.sampled_from([None, *LABELS]), min_size=1, max_size=8))
def test_every_leave_has_one_consistent_visit(script):
    def shown(time):
        label = script[int(time)] if time < len(script) else None
        return [face(shows=evidence(label))] if label else []

    events, _ = play(len(script) + 1, shown, leave_seconds=0.5)
    assert [each.id for each in of_type(events, "visit")] == [each.id for each in of_type(events, "leave")]
    for visit in of_type(events, "visit"):
        assert 0 <= visit.facing_seconds <= visit.seconds <= visit.time - visit.start - 0.5
        assert sum(visit.shares.values()) == pytest.approx(1, abs=0.01)


def test_whoever_is_there_when_a_stream_ends_has_a_visit():
    with stream(demo=True, duration=2, realtime=False) as events:
        (visit,) = [event for event in events if isinstance(event, Visit)]
    assert visit.seconds == pytest.approx(2, abs=0.2)
