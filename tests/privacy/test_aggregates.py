"""Who counts as a visitor in privacy mode `aggregate`, and what a bucket says of stays and of the device."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Recognizer
from edge_emotion.outputs.terminal import aggregate_line
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings import Settings
from tests.support.kiosk import Kiosk
from tests.support.results import of_type

BREAKS = st.tuples(st.sampled_from(["stall", "pause", "talk"]), st.floats(0.1, 15), st.sampled_from([0.1, 0.4, 0.8]))


@pytest.mark.slow
@given(st.lists(BREAKS, max_size=4), st.sampled_from([0.3, 2, 10]))
def test_one_person_who_never_leaves_fills_no_bucket(breaks, leave_seconds):
    kiosk = Kiosk(min_visitors=2, leave_seconds=leave_seconds)
    place = 0.4
    kiosk.play(1, place)
    for kind, seconds, moved_to in breaks:
        if kind == "pause":
            kiosk.pause(seconds)
        else:
            kiosk.play(seconds, camera=False, voice=kind == "talk")
        place = moved_to if seconds > 2.1 or kind == "pause" else place
        kiosk.play(1, place)
    assert [bucket.visitors for bucket in kiosk.close()] == [None]


def test_one_voice_that_says_five_sentences_fills_no_bucket():
    kiosk = Kiosk(min_visitors=2)
    for _ in range(5):
        kiosk.play(2, camera=False, voice=True)
        kiosk.play(20, camera=False)
    assert kiosk.tracker.entered == 5
    (bucket,) = kiosk.close()
    assert (bucket.visitors, bucket.blind_seconds) == (None, bucket.time)


def test_a_group_keeps_its_size_and_its_stay_through_a_stall():
    kiosk = Kiosk()
    kiosk.play(5, 0.1, 0.4, 0.7)
    kiosk.play(6, camera=False)
    kiosk.play(5, 0.1, 0.4, 0.7)
    (bucket,) = kiosk.close()
    assert (bucket.visitors, bucket.median_seconds) == (3, 10)


def test_someone_who_comes_well_after_a_break_is_a_new_visitor():
    kiosk = Kiosk()
    for _ in range(3):
        kiosk.play(2, 0.4)
        kiosk.pause(5)
        kiosk.play(12)
    assert kiosk.close()[0].visitors == 3


def test_a_bucket_gives_the_median_stay_and_the_share_who_left_happier():
    kiosk = Kiosk(leave_seconds=2)
    for seconds, last in ((6, "happy"), (8, "sad"), (10, "neutral"), (40, "neutral")):
        kiosk.play(seconds / 2, 0.4)
        kiosk.play(seconds / 2, 0.4, label=last)
        kiosk.play(3)
    (bucket,) = kiosk.close()
    assert (bucket.visitors, bucket.median_seconds, bucket.happier_share) == (4, 9, 0.25)
    assert (bucket.paused_seconds, bucket.blind_seconds) == (0, 0)
    assert "median stay 9 s; 25% left happier" in aggregate_line(bucket).plain


def test_the_stay_of_the_only_one_who_left_is_held_back():
    kiosk = Kiosk(bucket_seconds=10)
    kiosk.play(3, 0.1, 0.4, 0.7)
    kiosk.play(8, 0.1, 0.4)
    (bucket,) = kiosk.events
    assert (bucket.visitors, bucket.median_seconds, bucket.happier_share) == (3, None, None)


@pytest.mark.parametrize("hiccup", [False, True])
def test_those_who_stay_over_a_buckets_edge_count_once(hiccup):
    kiosk = Kiosk(bucket_seconds=10, min_visitors=2)
    kiosk.play(7, 0.1, 0.4)
    kiosk.play(4, 0.1, 0.4, camera=not hiccup)
    kiosk.play(4, 0.1, 0.4, 0.6, 0.8)
    assert [bucket.visitors for bucket in kiosk.close()] == [2, 2]


def test_someone_whose_first_bucket_is_held_back_counts_in_the_next():
    kiosk = Kiosk(bucket_seconds=10, min_visitors=2)
    kiosk.play(12, 0.1)
    kiosk.play(15, 0.1, 0.7)
    assert [bucket.visitors for bucket in kiosk.close()] == [None, 2, None]


def test_each_bucket_says_how_long_the_device_was_paused_or_blind():
    kiosk = Kiosk(bucket_seconds=10)
    kiosk.play(14)
    kiosk.pause(19)
    kiosk.play(3)
    kiosk.play(15, camera=False)
    times = [(bucket.paused_seconds, bucket.blind_seconds) for bucket in kiosk.events]
    assert np.allclose(times, [(0, 0), (6, 0), (10, 0), (3, 4), (0, 10)], atol=0.25)
    assert "paused for 100% of the time" in aggregate_line(kiosk.events[2]).plain
    assert "no working camera for 100% of the time" in aggregate_line(kiosk.events[4]).plain


@pytest.fixture(scope="module")
def small(smile):
    return cv2.resize(smile, (320, 240), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(("fault", "visitors"), [("stall", None), ("black", None), ("wipe", None), ("empty room", 3)])
def test_a_recognizer_counts_a_face_again_only_if_it_saw_it_go(small, fault, visitors):
    between = {"black": 0 * small, "empty room": np.full_like(small, 150)}.get(fault)
    with Recognizer(privacy="aggregate", min_visitors=2, leave_seconds=2) as recognizer:
        for tick in range(90):
            if tick % 40 < 10:
                recognizer.push_frame(small, tick / 10)
            elif between is not None:
                recognizer.push_frame(between, tick / 10)
            elif fault == "wipe":
                recognizer.wipe()
    (bucket,) = recognizer.poll()
    assert bucket.visitors == visitors
    assert bucket.blind_seconds == pytest.approx(0 if visitors else 6.3, abs=0.5)


def test_passers_by_outside_the_zone_are_not_counted(small):
    with Recognizer(privacy="aggregate", min_visitors=2, zone=[[0, 0, 0.66, 1]]) as recognizer:
        for tick in range(5):
            recognizer.push_frame(np.hstack([small] * 3), tick / 10)
    assert recognizer.poll()[0].visitors == 2


@pytest.mark.parametrize(("change", "visitors"), [({"threads": 1}, [2]), ({"bucket_seconds": 60}, [2, None])])
def test_new_settings_count_nobody_twice(small, change, visitors):
    settings = Settings(privacy="aggregate", min_visitors=2)
    pipeline = Pipeline(settings)
    events = []
    for tick in range(10):
        if tick == 5:
            old, pipeline = pipeline, Pipeline(replace(settings, **change))
            events += pipeline.take_over(old)
        events += pipeline.push_frame(np.hstack([small, small]), tick / 10)
    assert [bucket.visitors for bucket in of_type(events + pipeline.close(), "aggregate")] == visitors
