"""One person is one visitor, whatever interrupts the camera."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings import Settings
from tests.support.kiosk import Kiosk
from tests.support.logs import STARTED, report, write
from tests.support.results import of_type


def counted(events):
    return [visit.counted for visit in of_type(events, "visit")]


def test_one_person_through_hiccups_reloads_and_a_pause_is_one_whole_stay(tmp_path):
    kiosk = Kiosk("local")
    kiosk.play(2, 0.4, label="sad")
    breaks = [lambda: kiosk.play(3, camera=False)] * 5 + [kiosk.reload] * 13 + [lambda: kiosk.pause(20)]
    for interrupt in breaks:
        interrupt()
        kiosk.play(2, 0.4, label="happy")
    visits = of_type(kiosk.close(), "visit")
    assert counted(visits) == [True] + [False] * 19
    assert [visit.continues for visit in visits[1:]] == [visit.id for visit in visits[:-1]]
    write(tmp_path, [STARTED, *visits])
    result = report(tmp_path)
    assert (result.visits, result.voices_only, result.happier_share) == (1, 0, 1)
    assert (result.median_seconds, result.shares["sad"]) == pytest.approx((38, 0.05), abs=0.02)


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.sampled_from(["stall", "talk", "pause"]), st.floats(0.1, 8)), max_size=3),
    st.sampled_from([(0.4,), (0.1, 0.7)]),
    st.sampled_from([0.3, 2, 10]),
)
def test_a_group_that_never_leaves_keeps_its_size(breaks, places, leave_seconds):
    kiosk = Kiosk("local", leave_seconds=leave_seconds)
    kiosk.play(1, *places)
    for kind, seconds in breaks:
        if kind == "pause":
            kiosk.pause(seconds)
        else:
            kiosk.play(seconds, camera=False, voice=kind == "talk")
        kiosk.play(1, *places)
    assert sum(counted(kiosk.close())) == len(places)


@pytest.mark.parametrize(("pause", "empty"), [(5, 12), (1000, 0)])
def test_someone_who_comes_well_after_a_break_or_after_a_long_one_is_new(pause, empty):
    kiosk = Kiosk("local")
    kiosk.play(1, 0.4)
    kiosk.pause(pause)
    kiosk.play(empty)
    kiosk.play(1, 0.4)
    assert counted(kiosk.close()) == [True, True]


def test_people_who_are_seen_to_leave_each_count():
    kiosk = Kiosk("local")
    for _ in range(3):
        kiosk.play(1, 0.4)
        kiosk.play(4)
    assert [(visit.counted, visit.interrupted) for visit in of_type(kiosk.close(), "visit")] == [(True, False)] * 3


@pytest.mark.parametrize(("pause", "visitors"), [(4, [True, False, False]), (15, [True, True, True])])
def test_with_no_camera_one_who_talks_on_after_a_pause_counts_once(pause, visitors):
    kiosk = Kiosk("local")
    for _ in range(3):
        kiosk.play(2, camera=False, voice=True)
        kiosk.play(pause, camera=False)
    assert counted(kiosk.close()) == visitors


def test_a_pipeline_with_new_settings_goes_on_with_the_visit(smile):
    pipeline = Pipeline(Settings())
    events = []
    for tick in range(12):
        if tick == 6:
            old, pipeline = pipeline, Pipeline(Settings(hold_seconds=1))
            events += pipeline.take_over(old)
        events += pipeline.push_frame(smile, tick / 10)
    assert counted(each for each in events + pipeline.close() if hasattr(each, "type")) == [True, False]
