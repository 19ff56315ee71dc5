"""python -m tools.scoring.transcription: word error, and words where there should be none, through `analyze`."""

import re
from dataclasses import replace

import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.settings import Settings
from tools.common.workspace import Row, Workspace
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.voice.clips import rows_with_held_out

PER_LANGUAGE = 40


def spoken_words(text: str) -> list[str]:
    """Case and punctuation are taken out, and nothing else: `Mr.` for `mister` and `2` for `two` are errors."""
    return re.findall(r"[^\W_]+", re.sub(r"['\u2019]", "", text.lower()))


def edits(truth: list[str], heard: list[str]) -> int:
    costs = list(range(len(heard) + 1))
    for row, word in enumerate(truth, 1):
        above, costs = costs, [row]
        for column, other in enumerate(heard):
            costs.append(min(above[column] + (word != other), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1]


def _transcripts(settings: Settings, rows: list[Row]) -> list[str]:
    analyzer = Analyzer(replace(settings, words=True, transcripts=True))
    return [analyzer.analyze(row["path"]).transcript or "" for row in rows]


def word_error(space: Workspace, settings: Settings, split: str) -> Figures:
    """What the speech gate misses and the transcriber leaves out counts. The interval is a bootstrap over files."""
    rows = rows_with_held_out(space, "voices/read.csv", split)
    truths = [spoken_words(row["text"]) for row in rows]
    errors = np.array(list(map(edits, truths, map(spoken_words, _transcripts(settings, rows)))))
    counts, draws = (
        np.array(list(map(len, truths))),
        np.random.default_rng(0).integers(len(rows), size=(1000, len(rows))),
    )
    low, high = 100 * np.percentile(errors[draws].sum(1) / counts[draws].sum(1), [2.5, 97.5])
    yield "word error", f"{errors.sum() / counts.sum():.1%} ({low:.1f} to {high:.1f}) of {counts.sum()} words"


def noise(space: Workspace, settings: Settings, split: str) -> Figures:
    rows = rows_with_held_out(space, "voices/noise.csv", split)
    yield "noise files with words", share(list(map(bool, _transcripts(settings, rows))))


def languages(space: Workspace, settings: Settings, split: str) -> Figures:
    rows = space.rows("voices/emotion.csv", split)
    for language in sorted({row["language"] for row in rows}):
        own = [row for row in rows if row["language"] == language]
        drawn = [own[index] for index in np.random.default_rng(0).permutation(len(own))[:PER_LANGUAGE]]
        yield f"acted clips with words, {language}", share(list(map(bool, _transcripts(settings, drawn))))


if __name__ == "__main__":
    scoring_command(word_error, noise, languages)()
