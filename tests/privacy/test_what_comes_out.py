"""Aggregates, the mask, and the wiping of buffers."""

import gc
import threading

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import LABELS, Reading, Recognizer, SettingsError, analyze, stream
from edge_emotion.capture.rings import FrameRing, Ring
from edge_emotion.privacy.aggregation import Aggregator
from edge_emotion.privacy.visitors import Visitors
from tests.support import script
from tests.support.results import of_type, people, run


def aggregates(visits, bucket_seconds=60, min_visitors=3):
    """Visits of (label, seconds), one after another, through the real tracker."""
    shown = [each for label, seconds in visits for each in [label] * (10 * seconds) + [None] * 40]

    def faces(time):
        label = shown[round(10 * time)]
        return [script.face(shows=script.evidence(label))] if label else []

    events, readings = script.play(len(shown) / 10, faces)
    events += [Reading(tick / 10, 0.0, present, 30.0, None, 0) for tick, present in enumerate(readings)]
    visitors = Visitors()
    aggregator = Aggregator(bucket_seconds, min_visitors, visitors)
    passed = []
    for event in sorted(events, key=lambda event: event.time):
        visitors.camera.see_picture(event.time)
        passed += aggregator.filter([event])
    return passed + aggregator.close()


def test_each_visitor_weighs_the_same_however_long_they_stay():
    (bucket,) = aggregates([("sad", 30), ("happy", 1), ("happy", 1), ("neutral", 2)])
    assert bucket.visitors == 4
    assert {label: share for label, share in bucket.shares.items() if share} == {
        "neutral": 0.25,
        "happy": 0.5,
        "sad": 0.25,
    }


def test_a_bucket_with_too_few_visitors_looks_like_an_empty_one():
    assert aggregates([("sad", 5), ("happy", 5)]) == aggregates([(None, 5), (None, 5)])


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.integers(1, 3)), min_size=1, max_size=6), st.integers(5, 30))
def test_buckets_follow_each_other_and_none_comes_out_with_too_few(visits, seconds):
    buckets = aggregates(visits, seconds)
    assert [each.start for each in buckets] == [0, *(each.time for each in buckets[:-1])]
    for bucket in buckets:
        assert bucket.type == "aggregate"
        assert bucket.shares is bucket.visitors is None or 3 <= bucket.visitors <= len(visits)
        assert bucket.shares is None or sum(bucket.shares.values()) == pytest.approx(1, abs=0.04)


def test_the_command_in_aggregate_mode_gives_nothing_of_one_person():
    done = run("stream", "--demo", "--privacy", "aggregate", "--bucket-seconds", 5)
    assert {event["type"] for event in done.events} == {"status", "aggregate"}
    assert [each["shares"] for each in of_type(done.events, "aggregate")] == [None] * 3


def test_a_recognizer_in_aggregate_mode_counts_a_crowd(smile):
    recognizer = Recognizer(privacy="aggregate", bucket_seconds=1, min_visitors=2)
    for step in range(12):
        recognizer.push_frame(np.hstack([smile, smile]), step / 10)
    (bucket,) = recognizer.poll()
    assert (bucket.visitors, bucket.shares["happy"]) == (2, 1)


def test_analyze_in_aggregate_mode_counts_files(smile, tmp_path):
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), smile)
    (bucket,) = run("analyze", tmp_path, "--privacy", "aggregate", "--min-visitors", 2).events
    assert (bucket["visitors"], bucket["shares"]["happy"]) == (2, 1)
    with pytest.raises(SettingsError, match="aggregate"):
        analyze(tmp_path / "a.png", privacy="aggregate")


def test_a_masked_face_is_not_seen_and_the_hosts_frame_is_left_alone(smile):
    frame = cv2.cvtColor(np.hstack([smile, smile]), cv2.COLOR_BGR2GRAY)
    before, recognizer = frame.copy(), Recognizer(mask=[[0, 0, 0.5, 1]])
    recognizer.push_frame(frame, 0)
    assert [person.box[0] > 0.5 for person in people(recognizer.poll())] == [True]
    assert np.array_equal(frame, before)


def test_the_mask_flag_reaches_stream_and_analyze(smile, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), smile)
    halves = ["--mask", "0,0,0.5,1", "--mask", "0.5, 0, 0.5, 1"]
    assert run("analyze", tmp_path, *halves).events[0]["reason"] == "no_face"
    assert people(run("stream", "--input", tmp_path / "a.png", *halves).events) == []


def test_pause_wipes_the_rings_and_everyone_leaves():
    def held():
        return sum(np.count_nonzero(each._rows) for each in gc.get_objects() if type(each) is Ring)

    gc.collect()
    others = held()
    with stream(demo=True) as events:
        next(event for event in events if event.time >= 2)
        assert held() > others
        events.pause()
        assert held() <= others
        assert [next(events).type for _ in range(3)] == ["engagement", "visit", "leave"]
        assert next(events).state == "paused"
        threading.Thread(target=events.resume).start()
        assert next(events).state == "ok"
        assert next(event for event in events if event.type == "enter").id == "p2"


def test_wiping_a_frame_ring_blanks_each_slot():
    ring, frames = FrameRing(), [np.ones(4) for _ in range(3)]
    ring.put(frames[0], 0)
    ring.take()
    ring.put(frames[1], 1)
    ring.put(frames[2], 2)
    ring.wipe()
    assert (np.any(frames), ring.take()) == (False, None)
