"""The files that `analyze` writes beside its summaries: tables, marked copies and a plot."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import click

from edge_emotion.api.analysis import Opened, Result, Wanted
from edge_emotion.api.rows import FRAME_COLUMNS, utterance_columns
from edge_emotion.events import Reading, Summary
from edge_emotion.outputs import kinds
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.plot import Timelines, draw
from edge_emotion.outputs.saving import PendingFile, PendingFolder
from edge_emotion.outputs.tables import FrameTable, UtteranceTable
from edge_emotion.settings import Settings

FRAME_TABLE = kinds.table("table of frames", FRAME_COLUMNS)
UTTERANCE_TABLE = kinds.table("table of utterances", utterance_columns(transcripts=True))


class AnalyzeOutputs:
    """Make it before the lock-down, since it starts the processes that write. It fails at once on a bad path."""

    def __init__(
        self,
        settings: Settings,
        inputs: Sequence[str],
        stack: ExitStack,
        plot: str | None,
        table: str | None,
        utterances: str | None,
        annotate: str | None,
        overwrite: bool,
        config: str | None,
    ) -> None:
        self.wanted = Wanted(units=bool(table), media=bool(annotate))
        wanted_files = (
            (plot, kinds.PLOT),
            (table, FRAME_TABLE),
            (utterances, UTTERANCE_TABLE),
        )
        read = [*inputs, config, settings.adaptation]
        self._folder = stack.enter_context(PendingFolder(annotate, overwrite)) if annotate else None
        self._files = {
            path: stack.enter_context(PendingFile(path, kind, read, overwrite)) for path, kind in wanted_files if path
        }
        self._plot = plot
        self._timelines = Timelines()
        self._any_read = False
        self._writers: list[Callable[[Result], None]] = []
        if table:
            self._writers.append(FrameTable(self._files[table].write).take)
        if utterances:
            self._writers.append(UtteranceTable(self._files[utterances].write, settings.transcripts).take)
        if self._folder:
            from edge_emotion.outputs.marked.copies import MarkedCopies  # Only this needs FFmpeg in our process.

            copies = MarkedCopies(self._folder, settings, inputs, self._files)
            stack.callback(copies.abandon)
            self._writers.append(copies.take)

    def take(self, result: Result) -> None:
        for write in self._writers:
            write(result)
        if isinstance(result, Opened):
            self._timelines.end_file(None)  # Drops the readings of a file that failed midway.
            if (self.wanted.units or self.wanted.media) and not result.has_video:
                note = (
                    f"{result.path} has no picture, so it gets no frames or marked copy. --utterances reads its sound."
                )
                click.echo(printable(note), err=True)
        elif isinstance(result, Summary):
            self._any_read = True
            self._timelines.end_file(result)
        elif isinstance(result, Reading) and self._plot:
            self._timelines.take(result)

    def save(self) -> None:
        """If no input could be read, a file that was there is left as it was."""
        for path, file in self._files.items():
            if self._any_read or not os.path.exists(path):
                file.save(kinds.stamped_png(draw(self._timelines), kinds.PLOT) if path == self._plot else b"")
        if self._folder:
            self._folder.wait()
