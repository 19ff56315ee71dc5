"""A progress bar over files, on standard error, and only where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


class FileProgress:
    """Use it as a context manager, around the work on all files."""

    def __init__(self, files: int, threaded: bool = True) -> None:
        """Unless `threaded`, it is drawn only as a file is done. A process that will fork must have no threads."""
        self._bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            auto_refresh=threaded,
            transient=True,
            redirect_stdout=False,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task("Analyzing", total=files)
        self._done = 0

    def within_file(self, share: float) -> None:
        self._bar.update(self._task, completed=self._done + share)

    @contextmanager
    def next_file(self) -> Iterator[None]:
        """Count a file as done, and step aside while its result is printed."""
        self._done += 1
        self.within_file(0)
        self._bar.live.stop()
        yield
        self._bar.start()

    def __enter__(self) -> "FileProgress":
        self._bar.start()
        return self

    def stop(self) -> None:
        self._bar.live.stop()

    def __exit__(self, *_: object) -> None:
        self.stop()
