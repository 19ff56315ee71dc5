"""Which action units a face shows, against its own resting face, over a moment or over a recording."""

from collections import deque

import numpy as np

from edge_emotion.events import LABELS, Cue
from edge_emotion.evidence import UNITS, Evidence

SHOWN = 1.0
"""The strength of a clear movement."""
FRESH_SECONDS = 1.1
"""A little over the longest time between two measurements that the settings allow."""
MIN_SHARE = 0.25
"""A unit is a cue of a recording if it is shown in this share of the frames that were measured."""
RESTING_SCORE = 0.6
"""The score for `neutral` from which a face counts as resting."""
MIN_RESTING, MAX_RESTING = 5, 300
"""A resting face is known after a second of measurements, and is the median of the last minute of them."""
MAX_OFFSET = 1.0
"""The most that a resting face may differ from a typical one, so that a held scowl is never taken for rest."""
CLEAR_FROM_TYPICAL = np.array([0.9 if unit == "AU04" else 1.0 for unit in UNITS])
CLEAR_FROM_RESTING = np.array([0.5 if unit == "AU04" else 0.75 for unit in UNITS])
"""The units model's output that makes a clear movement, from a typical neutral face and from the person's own.

Most of the spread among neutral faces is their build, so less is needed once that is known. The model understates
lowered brows the most.
"""


def face_cues(strengths: np.ndarray) -> tuple[Cue, ...]:
    """A cue for each unit that is shown, the strongest first."""
    shown = [(value, name) for name, value in zip(UNITS, strengths.tolist(), strict=True) if value >= SHOWN]
    cues = tuple(Cue("face", name, UNITS[name], round(value, 2)) for value, name in sorted(shown, reverse=True))
    return cues or (Cue("face", "at_rest", "no measured movement of the face stands out", None),)


class RestingFace:
    """Learns one person's action units at rest. Brows that always sit low are not lowered."""

    def __init__(self) -> None:
        self._measurements: deque[np.ndarray] = deque(maxlen=MAX_RESTING)
        self._offsets = np.zeros(len(UNITS))
        self._clear = CLEAR_FROM_TYPICAL

    def relative(self, strengths: np.ndarray, expression: Evidence | None) -> np.ndarray:
        """The model's outputs as strengths from the resting face, or from a typical one until that is known."""
        if expression and expression.scores[LABELS.index("neutral")] >= RESTING_SCORE:
            self._measurements.append(strengths)
            if len(self._measurements) >= MIN_RESTING:
                ordered = np.sort(np.array(self._measurements), axis=0)
                self._offsets = ordered[len(ordered) // 2].clip(-MAX_OFFSET, MAX_OFFSET)
                self._clear = CLEAR_FROM_RESTING
        return (strengths - self._offsets) / self._clear


class Movement:
    """The cues of one face now, from the mean of its last two measurements."""

    def __init__(self) -> None:
        self._last: tuple[float, np.ndarray] | None = None
        self._cues: tuple[Cue, ...] = ()

    def add(self, time: float, strengths: np.ndarray) -> None:
        before = self._last[1] if self._last and time - self._last[0] < FRESH_SECONDS else strengths
        self._last = (time, strengths)
        self._cues = face_cues((before + strengths) / 2)

    def cues(self, time: float) -> tuple[Cue, ...]:
        return self._cues if self._last and time - self._last[0] < FRESH_SECONDS else ()


class WholeMovement:
    """The cues of a whole recording, and its most expressive frame."""

    def __init__(self) -> None:
        self._frames = 0
        self._frames_shown = np.zeros(len(UNITS))
        self._sums = np.zeros(len(UNITS))
        self._peak_total = -1.0
        self.peak: tuple[int, tuple[Cue, ...]] | None = None
        """The number of the frame whose units add up to the most, and its cues."""

    def add(self, frame: int, strengths: np.ndarray) -> None:
        shown = strengths >= SHOWN
        self._frames += 1
        self._frames_shown += shown
        self._sums += shown * strengths
        total = float(np.maximum(strengths, 0).sum())
        if total > self._peak_total:
            self._peak_total = total
            self.peak = (frame, face_cues(strengths))

    @property
    def cues(self) -> tuple[Cue, ...]:
        if not self._frames:
            return ()
        mean_when_shown = self._sums / np.maximum(self._frames_shown, 1)
        return face_cues(mean_when_shown * (self._frames_shown >= MIN_SHARE * self._frames))
