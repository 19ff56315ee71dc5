"""The recorded sounds that `--degrade place` and `--degrade talker` mix in."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from edge_emotion.errors import InputError, SettingsError
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.degradation.sound import whole_sound

MAX_TRIES = 20
"""So many rows are tried for one that has sound."""


class Backgrounds:
    """The place is one recording for all rows. The second talker is another row of the corpus."""

    def __init__(self, strengths: Mapping[str, float], place: str | None, rows: Sequence[Row], seed: int) -> None:
        self._place = _place(place) if "place" in strengths else {}
        self._talkers = [row for row in rows if row.path] if "talker" in strengths else None
        self._seed = seed

    def for_row(self, row: Row) -> dict[str, np.ndarray]:
        return self._place if self._talkers is None else {**self._place, "talker": self._talker(row, self._talkers)}

    def _talker(self, row: Row, rows: Sequence[Row]) -> np.ndarray:
        """The sound of a row by another speaker, or if there is none, of any other row."""
        others = [each for each in rows if each.speaker != row.speaker]
        others = others or [each for each in rows if (each.path, each.audio) != (row.path, row.audio)]
        chance = np.random.default_rng([self._seed, zlib.crc32(row.name.encode(errors="replace"))])
        for index in chance.permutation(len(others))[:MAX_TRIES]:
            try:
                samples, _ = whole_sound(others[index].audio or str(others[index].path))
            except InputError:
                continue  # Its own row reports that.
            if samples.any():
                return samples
        raise SettingsError("--degrade talker takes the second voice from another row, and none has sound. Add one.")


def _place(path: str | None) -> dict[str, np.ndarray]:
    if path is None:
        raise SettingsError("--degrade place needs a recording of the place. Name one with --place FILE.")
    samples, _ = whole_sound(path)
    if not samples.any():
        raise InputError(f"{path} has no sound. Give --place a recording of a busy place.")
    return {"place": samples}
