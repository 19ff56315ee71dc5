"""The CSV files of `analyze`. Each takes all that `Analyzer.read` gives, and writes its rows as they come."""

from collections.abc import Callable

from edge_emotion.api.analysis import Opened, Result
from edge_emotion.api.rows import FRAME_COLUMNS, frame_rows, utterance_columns, utterance_row
from edge_emotion.outputs.cells import csv_text
from edge_emotion.results import FrameResult, TurnResult


class FrameTable:
    """A row for each face in each frame that was read."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._path = ""
        write(csv_text([FRAME_COLUMNS]))

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self._path = result.path
        elif isinstance(result, FrameResult) and result.samples is not None:
            self._write(csv_text(row.values() for row in frame_rows(self._path, result)))


class UtteranceTable:
    """A row for each utterance."""

    def __init__(self, write: Callable[[str], None], transcripts: bool) -> None:
        self._write = write
        self._transcripts = transcripts
        self._path = ""
        write(csv_text([utterance_columns(transcripts)]))

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self._path = result.path
        elif isinstance(result, TurnResult):
            self._write(csv_text([utterance_row(self._path, result, self._transcripts).values()]))
