"""Run `analyze` over the files of a manifest."""

from dataclasses import dataclass

import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.events import LABELS, Summary
from tools.common.workspace import Row


@dataclass(frozen=True)
class Results:
    rows: list[Row]
    summaries: list[Summary]

    @classmethod
    def of(cls, analyzer: Analyzer, rows: list[Row], cropped: bool = False) -> "Results":
        """Rows whose label is none of the seven are left out."""
        rows = [row for row in rows if row.get("label") != ""]
        return cls(rows, [analyzer.analyze(row["path"], cropped) for row in rows])

    def where(self, column: str, *values: str) -> "Results":
        keep = [index for index, row in enumerate(self.rows) if row[column] in values]
        return Results([self.rows[index] for index in keep], [self.summaries[index] for index in keep])

    @property
    def truth(self) -> np.ndarray:
        return np.array([LABELS.index(row["label"]) for row in self.rows])

    @property
    def labels(self) -> np.ndarray:
        """The label given, or -1."""
        return np.array([LABELS.index(each.label) if each.label else -1 for each in self.summaries])

    @property
    def scores(self) -> np.ndarray:
        """Zeros where there was no evidence."""
        return np.array([list(each.scores.values()) if each.scores else [0.0] * len(LABELS) for each in self.summaries])

    @property
    def top(self) -> np.ndarray:
        """The label with the top score, given or not; -1 where there was no evidence."""
        return np.where(self.scores.any(1), self.scores.argmax(1), -1)
