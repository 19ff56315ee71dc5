"""Takes many recordings through the workers, and through a folder of results if there is one."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool

from edge_emotion.batch.folder import ResultsFolder
from edge_emotion.batch.reading import FileResults
from edge_emotion.batch.workers import Workers
from edge_emotion.errors import EdgeEmotionError, InputError
from edge_emotion.events import Failure


class Batch:
    """Reads the recordings in `names`, which gives each the name of its results, into files with these `endings`."""

    def __init__(
        self, names: Mapping[str, str], endings: Collection[str], workers: Workers, folder: ResultsFolder | None
    ) -> None:
        self._names = names
        self._endings = endings
        self._workers = workers
        self._folder = folder
        self._waiting = deque(names)
        self._taken_elsewhere: deque[str] = deque()
        self._running: dict[Future[FileResults], str] = {}
        self._finished: dict[str, FileResults] = {}
        self.skipped = 0
        """How many were done already, by an earlier run or by another process."""

    def __iter__(self) -> Iterator[FileResults]:
        """The results in the order of the recordings. Those that went into the folder have only their outcome."""
        try:
            for path in self._names:
                while path not in self._finished:
                    self._step()
                yield self._finished.pop(path)
        except BrokenProcessPool:
            raise EdgeEmotionError(
                "A process that was reading a recording was ended, perhaps for want of memory. Run the command again"
                " with fewer --jobs. With --out, it goes on where it stopped."
            ) from None

    def _step(self) -> None:
        if self._waiting and len(self._running) < self._workers.jobs:
            self._begin(self._waiting.popleft(), wait=False)
        elif self._running:
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                self._finish(self._running.pop(future), future.result())
        else:  # It holds no claim now, so two processes cannot wait for each other.
            self._begin(self._taken_elsewhere.popleft(), wait=True)

    def _begin(self, path: str, wait: bool) -> None:
        endings = self._endings
        if self._folder:
            if not self._folder.claim(self._names[path], wait):
                self._taken_elsewhere.append(path)
                return
            try:
                summary, endings = self._folder.check(path, self._names[path], endings)
            except InputError as error:
                self._end(path, FileResults(Failure(path, str(error))))
                return
            if summary:
                self.skipped += 1
                self._end(path, FileResults(summary))
                return
        self._running[self._workers.submit(path, endings)] = path

    def _finish(self, path: str, results: FileResults) -> None:
        if self._folder and not isinstance(results.outcome, Failure):
            try:
                self._folder.save(path, self._names[path], results)
                results = FileResults(results.outcome)
            except InputError as error:
                results = FileResults(Failure(path, str(error)))
        self._end(path, results)

    def _end(self, path: str, results: FileResults) -> None:
        if self._folder:
            self._folder.release(self._names[path])
        self._finished[path] = results
