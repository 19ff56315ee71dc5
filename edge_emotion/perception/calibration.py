"""A model's raw output as probabilities that can be compared across channels."""

import numpy as np

from edge_emotion.evidence import softmax
from edge_emotion.runtime.bundle import Model


def calibrated(model: Model, logits: np.ndarray) -> np.ndarray:
    return softmax((logits + model.calibration["bias"]) / model.calibration["temperature"])
