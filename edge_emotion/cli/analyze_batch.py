"""`analyze` with `--out`, `--jobs` or an export for an annotation tool: each recording is read whole, on its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack

from edge_emotion.batch.folder import ResultsFolder, setup_digest
from edge_emotion.batch.names import result_names
from edge_emotion.batch.reading import EXPORTS, FRAMES, PLOT, UTTERANCES, FileResults
from edge_emotion.batch.running import Batch
from edge_emotion.batch.workers import Workers
from edge_emotion.events import Summary
from edge_emotion.outputs.saving import PendingFile
from edge_emotion.settings import Settings


class AnalyzeBatch:
    """Make it before the lock-down, since it starts the processes that write. It fails at once on a bad path."""

    def __init__(
        self,
        settings: Settings,
        found_in: Mapping[str, str],
        stack: ExitStack,
        tables: Mapping[str, PendingFile],
        out: str | None,
        exports: Sequence[str],
        jobs: int,
        cropped: bool,
        overwrite: bool,
    ) -> None:
        """`found_in` has each recording's folder. `tables` has a file for all recordings' rows, by its ending."""
        self._names = result_names(found_in)
        self._tables = tables
        self._begun = False
        self._folder = None
        endings = [*tables, *(EXPORTS[name] for name in exports)]
        if out:
            self._folder = ResultsFolder(out, setup_digest(settings, cropped), found_in, overwrite)
            stack.callback(self._folder.close)
            endings += [FRAMES, UTTERANCES, PLOT]
        self._workers = Workers(settings, cropped, max(min(jobs, len(found_in)), 1))
        stack.callback(self._workers.close)
        self.batch = Batch(self._names, list(dict.fromkeys(endings)), self._workers, self._folder)

    def __iter__(self) -> Iterator[FileResults]:
        for results in self.batch:
            if isinstance(results.outcome, Summary):
                self._add_rows(results)
            yield results
        self._workers.close()  # They hold the pipes to the tables' writers open.
        for table in self._tables.values():
            if self._begun or not os.path.exists(table.path):
                table.save()

    def _add_rows(self, results: FileResults) -> None:
        name = self._names[results.outcome.path]
        for ending, table in self._tables.items():
            content = self._folder.read(name, ending) if self._folder else results.contents[ending]
            table.write(content.partition(b"\n")[2] if self._begun else content)
        self._begun = True
