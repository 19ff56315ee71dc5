"""A picture or a sound in memory, in the place of a file."""

from collections.abc import Iterator

import numpy as np

from edge_emotion.capture.conditioning import check_picture, check_samples, to_grey
from edge_emotion.capture.packets import Frame, Sound, check_sample_rate
from edge_emotion.errors import InputError

ARRAY_PATH = "<array>"
"""What stands for the path in the results of an array."""


class ArrayRecording:
    """It is read as a `MediaFile` is. An array with a sample rate is sound, and one without is a picture."""

    damage: str | None = None

    def __init__(self, array: np.ndarray, sample_rate: int | None) -> None:
        self._array = array
        self._sample_rate = 0
        if sample_rate is not None:
            check_samples(array)
            check_sample_rate(sample_rate)
            self._sample_rate = int(sample_rate)
        elif array.ndim == 1:
            raise InputError("An array of sound needs its rate: pass sample_rate=16000, or whatever it is.")
        else:
            check_picture(array)
        self.has_audio = sample_rate is not None
        self.has_video = not self.has_audio
        self.is_picture = self.has_video
        self.is_image = self.has_video
        self.duration = len(array) / self._sample_rate if self.has_audio else 0.0

    def __iter__(self) -> Iterator[Frame | Sound]:
        if self.is_picture:
            yield Frame(lambda: self._array, lambda: to_grey(self._array), 0.0)
            return
        samples = self._array[:, None] if self._array.ndim == 1 else self._array
        block = self._sample_rate // 10
        for first in range(0, len(samples), block):
            yield Sound(samples[first : first + block], self._sample_rate, first / self._sample_rate)
