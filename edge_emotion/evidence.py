"""What perception tells tracking: times, places and scores, and no pixels or samples."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

Box = tuple[float, float, float, float]
"""x, y, width and height, as fractions of the upright frame."""
Pose = tuple[float, float, float]
"""A head's yaw, pitch and roll, in degrees."""
UNITS = {
    "AU01": "inner brows raised",
    "AU02": "outer brows raised",
    "AU04": "brows lowered",
    "AU05": "eyes widened",
    "AU06": "cheeks lifted",
    "AU07": "eyes narrowed",
    "AU10": "upper lip raised",
    "AU12": "lip corners raised",
    "AU20": "lips stretched",
    "AU26": "jaw dropped",
}
"""The facial action units that are measured, in the order of the head's output, and the words for each."""


@dataclass(frozen=True)
class Evidence:
    scores: np.ndarray
    """A calibrated probability for each label."""
    quality: float
    """From 0 to 1: how well the face could be seen, or the voice heard."""


@dataclass(frozen=True)
class Sighting:
    """One face in one frame."""

    box: Box
    mouth: float
    """The gap between the lips, as a share of the face's size."""
    expression: Evidence | None
    """None on frames between the expression model's turns."""
    units: np.ndarray | None = None
    """With `explain`, now and then: the strength of each of `UNITS`."""
    head: Pose | None = None
    """Yaw, pitch and roll in degrees. Positive is turned to the right of the picture, chin up, and anticlockwise."""
    distorted: bool = False
    """Whether the face is squeezed or stretched. Its expression would be misread, so it has none."""
    masked: bool = False
    """Whether a mask covers the mouth."""

    @property
    def channels(self) -> dict[str, Evidence]:
        """The evidence that this sighting holds, by the name of its channel."""
        return _present(face=self.expression)


@dataclass(frozen=True)
class Contour:
    """A stretch of speech, frame by frame."""

    STEP_SECONDS: ClassVar[float] = 0.02
    times: np.ndarray
    pitch: np.ndarray
    """Hertz, or NaN where the sound has none."""
    level: np.ndarray
    """Decibels below full scale."""


@dataclass(frozen=True)
class Nearness:
    """What a turn's sound says of where it came from."""

    near: bool
    stands_out: bool
    """It is at least not the room's own talk. That is enough from a person who is seen at the device."""
    level_db: float


@dataclass(frozen=True, repr=False)
class VoiceActivity:
    """The latest sound, step by step, for finding turns. It goes no further than tracking."""

    STEP_SECONDS: ClassVar[float] = 0.04
    CEPSTRA: ClassVar[int] = 16
    first: int
    """The number of the first step. Step 0 begins at time 0."""
    speech: np.ndarray
    """Whether each step is speech."""
    opening: np.ndarray
    """How open the speaker's mouth should be, to compare with those in view."""
    level: np.ndarray
    """Decibels below full scale."""
    pitch: np.ndarray
    """Hertz, or NaN where the sound has none."""
    cepstra: np.ndarray
    """(steps, CEPSTRA): the coarse shape of the spectrum."""

    @classmethod
    def silent(cls, first: int, count: int) -> "VoiceActivity":
        opening, level, pitch = np.zeros((3, count))
        return cls(first, np.zeros(count, bool), opening, level, pitch, np.zeros((count, cls.CEPSTRA)))


@dataclass(frozen=True)
class Speech:
    """Someone is speaking now."""

    seconds: float
    """How much speech the current utterance holds, as far as the voice model's window reaches."""
    start: float
    end: float
    """The times of the speech that `emotion` was read from."""
    emotion: Evidence
    contour: Contour | None = None
    """With `explain`, now and then: the speech since the last contour."""
    sound: str | None = None
    """The name of a sound without words, such as `laugh`, on each turn while it goes on."""
    spoken: bool = True
    """False if what is heard is a sound without words, and no speech."""

    @property
    def channels(self) -> dict[str, Evidence]:
        """The evidence that this speech holds, by the name of its channel."""
        return _present(voice=self.emotion)


@dataclass(frozen=True)
class Words:
    """What one utterance says."""

    emotion: Evidence
    weightiest: tuple[str, ...] = ()
    """The words that weighed most, if they may be shown."""
    complaint: float = 0.0
    """From 0 to 1: how much it reads as a complaint."""


def _present(**channels: Evidence | None) -> dict[str, Evidence]:
    return {name: evidence for name, evidence in channels.items() if evidence}


def softmax(logits: np.ndarray) -> np.ndarray:
    if logits.ndim == 1:  # On a few numbers, Python's own `max` and `sum` take a fraction of the time of numpy's.
        powers = np.exp(logits - max(logits.tolist()))
        return powers / sum(powers.tolist())
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def ramp(value: float, zero: float, one: float) -> float:
    """0 at `zero`, 1 at `one`, a straight line between and flat outside."""
    return min(max(float((value - zero) / (one - zero)), 0.0), 1.0)
