"""Half-minutes of real meetings, with who spoke when."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from tools.common.workspace import Workspace
from tools.voice.clips import read_sound

GRID_SECONDS = 0.02
MIN_SECONDS = 0.5


@dataclass(frozen=True)
class Meeting:
    sound: np.ndarray
    alone: list[tuple[str, float, float]]
    """Each stretch in which one person speaks and nobody else: who, from when, and until when."""


def meetings(space: Workspace, split: str) -> list[Meeting]:
    rows = sorted(space.rows("everyday/turns.csv", split), key=lambda row: row["path"])
    found = []
    for path, group in groupby(rows, key=lambda row: row["path"]):
        spans = [(row["speaker"], float(row["start"]), float(row["end"])) for row in group]
        found.append(Meeting(read_sound(path), _alone(spans)))
    return found


def _alone(spans: list[tuple[str, float, float]]) -> list[tuple[str, float, float]]:
    def speakers_at(time: float) -> set[str]:
        return {name for name, start, end in spans if start <= time < end}

    stretches = []
    for names, group in groupby(np.arange(0, max(end for *_, end in spans), GRID_SECONDS), key=speakers_at):
        times = list(group)
        if len(names) == 1 and times[-1] - times[0] >= MIN_SECONDS:
            stretches.append((names.pop(), float(times[0]), float(times[-1])))
    return stretches
