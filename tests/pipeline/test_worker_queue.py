import threading

import pytest

from edge_emotion.pipeline.worker_queue import MAX_WAITING, WorkerQueue


@pytest.fixture
def held():
    """A queue that is at work on its first job, until the second value is called."""
    began, go = threading.Event(), threading.Event()
    queue = WorkerQueue(lambda job: (began.set(), go.wait(60), job.upper())[2], True, "Test")
    queue.add("first")
    assert began.wait(60)
    yield queue, lambda: (go.set(), queue.wait())
    go.set()


def test_a_full_queue_gives_up_its_oldest_and_nobody_waits(held):
    queue, finish = held
    jobs = [f"job {number}" for number in range(MAX_WAITING + 2)]
    assert list(filter(None, map(queue.add, jobs))) == jobs[:2]
    assert queue.take() == []
    finish()
    assert queue.take() == [(job, job.upper()) for job in ["first", *jobs[2:]]]


def test_clearing_throws_away_the_job_in_flight_too(held):
    queue, finish = held
    queue.add("second")
    assert sorted(queue.clear()) == ["first", "second"]
    queue.add("third")
    finish()
    assert queue.take() == [("third", "THIRD")]


@pytest.mark.parametrize("threaded", [False, True])
def test_a_failure_reaches_the_caller(threaded):
    queue = WorkerQueue(int, threaded, "Test")
    queue.add("x")
    queue.wait()
    with pytest.raises(ValueError, match="invalid literal"):
        queue.take()
