"""Slow work, kept off the loop: one thread, a short queue, and results in order."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
MAX_WAITING = 4


class WorkerQueue(Generic[Job, Outcome]):
    """A queue of jobs for a worker thread, which lives only while there is work.

    Without `threaded`, each job is done as it is added.
    """

    def __init__(self, work: Callable[[Job], Outcome], threaded: bool, name: str) -> None:
        self._work = work
        self._threaded = threaded
        self._name = name
        self._waiting: deque[Job] = deque()
        self._done: deque[tuple[Job, Outcome | Exception]] = deque()
        self._current: Job | None = None
        self._busy = False
        self._changed = threading.Condition()

    def add(self, job: Job) -> Job | None:
        """Queue a job. If the queue is full, drop the oldest that has not begun, and return that one."""
        with self._changed:
            self._waiting.append(job)
            given_up = self._waiting.popleft() if len(self._waiting) > MAX_WAITING else None
            idle = not self._busy
            self._busy = True
        if not self._threaded:
            self._run()
        elif idle:
            threading.Thread(target=self._run, name=self._name, daemon=False).start()
        return given_up

    @property
    def ready(self) -> bool:
        return bool(self._done)

    @property
    def idle(self) -> bool:
        return not self._busy

    def take(self) -> list[tuple[Job, Outcome]]:
        """The jobs that are done. It never waits, and raises what the work raised."""
        taken = []
        while self._done:
            job, outcome = self._done.popleft()
            if isinstance(outcome, Exception):
                raise outcome
            taken.append((job, outcome))
        return taken

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def clear(self) -> list[Job]:
        """Give up every job, and return them. The outcome of one that has begun is thrown away."""
        with self._changed:
            jobs = [*self._waiting, *(job for job, _ in self._done), *filter(None, [self._current])]
            self._waiting.clear()
            self._done.clear()
            self._current = None
        return jobs

    def _run(self) -> None:
        while True:
            with self._changed:
                if not self._waiting:
                    self._busy = False
                    return self._changed.notify_all()
                job = self._current = self._waiting.popleft()
            try:
                outcome: Outcome | Exception = self._work(job)
            except Exception as error:
                outcome = error
            with self._changed:
                if self._current is job:
                    self._done.append((job, outcome))
                self._current = None
