import threading

import pytest

from edge_emotion.pipeline.backlog import MAX_WAITING, Backlog


@pytest.fixture
def held():
    """A backlog that is at work on its first job, until the second value is called."""
    began, go = threading.Event(), threading.Event()
    backlog = Backlog(lambda job: (began.set(), go.wait(60), job.upper())[2], True, "Test")
    backlog.add("first")
    assert began.wait(60)
    yield backlog, lambda: (go.set(), backlog.wait())
    go.set()


def test_a_full_queue_gives_up_its_oldest_and_nobody_waits(held):
    backlog, finish = held
    jobs = [f"job {number}" for number in range(MAX_WAITING + 2)]
    assert list(filter(None, map(backlog.add, jobs))) == jobs[:2]
    assert backlog.take() == []
    finish()
    assert backlog.take() == [(job, job.upper()) for job in ["first", *jobs[2:]]]


def test_clearing_throws_away_the_job_in_flight_too(held):
    backlog, finish = held
    backlog.add("second")
    assert sorted(backlog.clear()) == ["first", "second"]
    backlog.add("third")
    finish()
    assert backlog.take() == [("third", "THIRD")]


@pytest.mark.parametrize("threaded", [False, True])
def test_a_failure_reaches_the_caller(threaded):
    backlog = Backlog(int, threaded, "Test")
    backlog.add("x")
    backlog.wait()
    with pytest.raises(ValueError, match="invalid literal"):
        backlog.take()
