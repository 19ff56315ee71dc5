"""Time the shipped models on one back end, and print the share of a core that they take. `choice.py` runs this."""

import math
import sys
import time

import numpy as np

from edge_emotion.runtime.backends import Run
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.known import TOLERANCE, deviation, known_input

RUNS_PER_SECOND = {"detector": 2.5, "landmarks": 15.0, "expression": 9.0, "gate": 5.0, "voice": 1.7}
"""How often each model runs at the default rates, for one person who talks."""
ROUNDS = 8


def share_of_core(backend: str) -> float:
    """Infinite if the back end gives a wrong answer, as some processors get INT8 sums wrong."""
    bundle = Bundle(backend=backend)
    cases = []
    for name in RUNS_PER_SECOND:
        entry = bundle.entry(name)
        run = bundle.backend.load(bundle.verified(entry["files"][bundle.backend.file_kind]), entry["outputs"], 1)
        if not deviation(run, entry["input_shape"], entry["known_answer"]) <= TOLERANCE:
            return math.inf
        cases.append((run, known_input(entry["input_shape"])))
    # The models take turns, as they do in use. Other work only ever adds time, so each one's best round counts.
    seconds = np.min([[_seconds(*case) for case in cases] for _ in range(ROUNDS)], axis=0)
    return float(seconds @ list(RUNS_PER_SECOND.values()))


def _seconds(run: Run, example: np.ndarray) -> float:
    began = time.process_time()
    run(example)
    return time.process_time() - began


if __name__ == "__main__":
    print(round(share_of_core(sys.argv[1]), 5))
