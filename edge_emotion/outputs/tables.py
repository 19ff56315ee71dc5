"""The CSV files of `analyze`. Each takes all that `Analyzer.read` gives, and writes its rows as they come."""

from edge_emotion.api.analysis import Opened, Result
from edge_emotion.api.rows import FRAME_COLUMNS, frame_rows, utterance_columns, utterance_row
from edge_emotion.events import Utterance
from edge_emotion.outputs.cells import csv_text
from edge_emotion.outputs.saving import PendingFile
from edge_emotion.results import FrameResult


class FrameTable:
    """A row for each face in each frame that was read."""

    def __init__(self, file: PendingFile) -> None:
        self._file = file
        self._path = ""
        file.write(csv_text([FRAME_COLUMNS]))

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self._path = result.path
        elif isinstance(result, FrameResult) and result.faces:
            self._file.write(csv_text(row.values() for row in frame_rows(self._path, result)))


class UtteranceTable:
    """A row for each utterance."""

    def __init__(self, file: PendingFile, transcripts: bool) -> None:
        self._file = file
        self._transcripts = transcripts
        self._path = ""
        file.write(csv_text([utterance_columns(transcripts)]))

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self._path = result.path
        elif isinstance(result, Utterance):
            self._file.write(csv_text([utterance_row(self._path, result, self._transcripts).values()]))
