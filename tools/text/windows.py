"""Examples as the model's input, each in the forms in which people give text."""

import random
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from edge_emotion.perception.words.tokenizer import Tokenizer
from tools.text.examples import Example
from tools.text.made_up import mistyped, transcribed
from tools.text.network import Text
from tools.text.spelling import real_words

LONGEST = 64
"""Few texts have more tokens, and those would set the cost."""


class Windows:
    def __init__(self, vocabulary: Sequence[str], device: str) -> None:
        self._tokenizer, self._device = Tokenizer(vocabulary, real_words(vocabulary)), device
        self._tokenizer.pieces = cache(self._tokenizer.pieces)  # type: ignore[method-assign]

    def as_written(self, example: Example) -> np.ndarray:
        return self._tokenizer.windows(example.text, example.context)[0]

    def varied(self, example: Example, dice: random.Random) -> np.ndarray:
        """As written, transcribed or mistyped, with or without the turns before. Only MELD gains from more than one."""
        text, context, form = example.text, example.context[-2 if example.corpus == "meld" else -1 :], dice.random()
        if form < 0.15:
            text, context = transcribed(text), tuple(map(transcribed, context))
        elif form < 0.25:
            text = mistyped(text, dice)
        return self._tokenizer.windows(text, context if form < 0.95 else ())[0][:, :LONGEST]

    def pooled(self, model: Text, windows: Sequence[np.ndarray], batch: int = 128) -> torch.Tensor:
        batches = (packed(windows[first : first + batch]) for first in range(0, len(windows), batch))
        return torch.cat([model.pooled(torch.from_numpy(each).to(self._device)) for each in batches])

    def run(self, model: Text, windows: Sequence[np.ndarray], batch: int = 128) -> torch.Tensor:
        """The heads."""
        return model.outputs(self.pooled(model, windows, batch))[0]


def packed(windows: Sequence[np.ndarray]) -> np.ndarray:
    """Windows end to end in rows of one length, so that little is padding.

    It is (rows, 4, length): each token, whether it is context, its place in its window, and its window or -1.
    """
    length = max(each.shape[1] for each in windows)
    length = length if len(windows) == 1 else max(length, LONGEST)
    rows = np.zeros((len(windows), 4, length), np.int32)
    rows[:, 3] = -1
    used = np.zeros(len(windows), int)
    for index in np.argsort([-each.shape[1] for each in windows], kind="stable"):
        size = windows[index].shape[1]
        row = np.argmax(used + size <= length)
        rows[row, :, used[row] : used[row] + size] = (*windows[index], np.arange(size), np.full(size, index))
        used[row] += size
    return rows[used > 0]
