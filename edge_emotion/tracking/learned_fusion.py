"""The fusion model's view of one person: their last seconds of face and voice evidence, and what it makes of them.

The model does not give scores itself. It says how far to believe each channel about each label just now, so that
rounding to 8 bits cannot change a label, and so that each channel's weight can be reported.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, softmax

FusionModel = Callable[[np.ndarray], list[np.ndarray]]
"""From a history of the shape (1, ROWS, STEPS) to one array that holds `FusionWeights`."""

LEARNED = ("face", "voice")
"""The channels that the model was trained on, in the order of its input and output."""
ROWS = len(LEARNED) * (len(LABELS) + 1) + 1
"""Each channel's scores and quality, and then whether the person speaks."""
STEPS = 12
STEP_SECONDS = 0.2
FLOOR = 0.01
"""Added to every score, so that no channel can rule a label out alone."""


@dataclass(frozen=True)
class FusionWeights:
    """How the fusion model would combine a face and a voice."""

    exponents: np.ndarray
    """(channels, labels): the power to which each score is raised before the channels are multiplied."""
    bias: np.ndarray

    def combine(self, face: Evidence, voice: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and each channel's share in them, by how far it moves them from an even spread."""
        terms = self.exponents * centred_logs(np.array([face.scores, voice.scores]))
        moves = np.array([_deviation(row) + 1e-6 for row in terms.tolist()])
        return softmax(terms[0] + terms[1] + self.bias), moves / moves.sum()


def _deviation(values: list[float]) -> float:
    return math.dist(values, [sum(values) / len(values)] * len(values)) / math.sqrt(len(values))


def centred_logs(scores: np.ndarray) -> np.ndarray:
    logs = np.log(scores + FLOOR)
    return logs - np.add.reduce(logs, -1, keepdims=True) / logs.shape[-1]  # `mean` takes three times as long.


def history_step(face: Evidence | None, voice: Evidence | None, speaking: bool) -> np.ndarray:
    """One column of the model's input. A channel that is missing is all zeros."""
    column: list[float] = []
    for each in (face, voice):
        column += [*map(math.sqrt, each.scores.tolist()), each.quality] if each else [0.0] * (len(LABELS) + 1)
    return np.array([*column, speaking], np.float32)


def _run(model: FusionModel, history: np.ndarray) -> FusionWeights:
    weights = model(history[None])[0].reshape(len(LEARNED) + 1, len(LABELS)).astype(float)
    return FusionWeights(np.exp(weights[:-1]), weights[-1])


def steady_weights(model: FusionModel | None, face: Evidence | None, voice: Evidence | None) -> FusionWeights | None:
    """For the means of a whole recording, as of someone who looked and spoke so all the while."""
    if not (model and face and voice):
        return None
    return _run(model, np.tile(history_step(face, voice, True)[:, None], STEPS))


class EvidenceHistory:
    """One person's recent evidence. It holds scores alone, and nothing older than a few seconds."""

    def __init__(self, model: FusionModel | None) -> None:
        self._model = model
        self._history = np.zeros((ROWS, STEPS), np.float32)
        self._step = 0

    def fusion_weights(
        self, time: float, face: Evidence | None, voice: Evidence | None, speaking: bool
    ) -> FusionWeights | None:
        """Add the evidence of this reading. There are no weights without a model, or with a channel missing."""
        if self._model is None:
            return None
        step = int(time / STEP_SECONDS + 1e-6)
        passed = min(step - self._step, STEPS)
        self._step = step
        if passed > 0:
            self._history[:, :-passed] = self._history[:, passed:]
            self._history[:, -passed:] = 0
        self._history[:, -1] = history_step(face, voice, speaking)
        return _run(self._model, self._history) if face and voice else None
