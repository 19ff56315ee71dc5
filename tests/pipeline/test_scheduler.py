import numpy as np
import pytest

from edge_emotion.pipeline.scheduler import Scheduler


@pytest.mark.parametrize("frame_rate", [12, 25, 29.97, 30, 60, 240])
@pytest.mark.parametrize("slowdown", [1, 4])
def test_a_stage_keeps_its_rate_at_any_frame_rate(frame_rate, slowdown):
    scheduler = Scheduler({"stage": 10})
    scheduler.slowdown = slowdown
    turns = sum(scheduler.due("stage", round(time, 3)) for time in np.arange(0, 60, 1 / frame_rate))
    assert turns == pytest.approx(600 / slowdown, abs=1)


def test_missed_turns_are_not_made_up():
    scheduler = Scheduler({"stage": 10})
    assert [scheduler.due("stage", time) for time in (0, 5, 5.01, 5.02)] == [True, True, False, False]


def test_readings_are_exact_tenths_even_after_months():
    scheduler, months = Scheduler({}), 10_000_000
    assert list(scheduler.ticks(0.25)) == [0, 0.1, 0.2]
    assert list(scheduler.ticks(months)) == [months]
    assert list(scheduler.ticks(months + 0.2)) == [months + 0.1, months + 0.2]


def test_skipped_readings_are_counted():
    scheduler = Scheduler({})
    assert scheduler.skip_to(1.95) == 20
    assert list(scheduler.ticks(2.1)) == [2.0, 2.1]
