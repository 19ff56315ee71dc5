"""Processes that each read one recording at a time."""

import multiprocessing
import signal
from collections.abc import Collection
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache

from edge_emotion.batch.reading import FileResults, RecordingReader
from edge_emotion.privacy import kernel
from edge_emotion.settings import Settings

PR_SET_PDEATHSIG = 1


class Workers:
    """Make it before the lock-down, which forbids making its queues. The processes start later, inside the lock."""

    def __init__(self, settings: Settings, cropped: bool, jobs: int) -> None:
        self.jobs = jobs
        self._settings = settings
        self._cropped = cropped
        # A fork inherits the queues, which a locked process could not open. No thread runs and no model is loaded yet.
        context = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(jobs, context, _prepare_worker) if jobs > 1 else None

    def submit(self, path: str, endings: Collection[str]) -> "Future[FileResults]":
        """With one job, the recording is read here and now."""
        if self._pool:
            return self._pool.submit(_read, self._settings, self._cropped, path, endings)
        done: Future[FileResults] = Future()
        done.set_result(_read(self._settings, self._cropped, path, endings))
        return done

    def close(self) -> None:
        """End the processes, even in the middle of a recording."""
        if self._pool:
            for process in multiprocessing.active_children():
                process.kill()
            self._pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    kernel.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


_reader = cache(RecordingReader)


def _read(settings: Settings, cropped: bool, path: str, endings: Collection[str]) -> FileResults:
    return _reader(settings, cropped).read(path, endings)
