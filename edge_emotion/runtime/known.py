"""A fixed input for each model, and a sample of what it must give. Some processors get INT8 sums wrong."""

import numpy as np

from edge_emotion.runtime.backends import Run

SAMPLES = 24
TOLERANCE = 0.15
"""Of the outputs' own spread. Runtimes round differently, and the GPU's file computes in floating point."""


def known_input(shape: list[int]) -> np.ndarray:
    """Waves of rising frequency, which need no file and no random generator."""
    y, x = np.meshgrid(*(np.linspace(0, 1, side) for side in shape[2:]), indexing="ij")
    return (np.sin(20 * x * x + 9 * y) * np.cos(17 * y * y - 5 * x)).astype(np.float32).reshape(shape)


def known_answer(run: Run, shape: list[int]) -> list[float]:
    values = [output.ravel() for output in run(known_input(shape))]
    return [round(float(each), 3) for output in values for each in output[:: max(len(output) // SAMPLES, 1)][:SAMPLES]]


def deviation(run: Run, shape: list[int], expected: list[float]) -> float:
    return float(np.linalg.norm(np.subtract(known_answer(run, shape), expected)) / np.linalg.norm(expected))
