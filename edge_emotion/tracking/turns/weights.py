"""The weights of the three small logistic models behind turns. `python -m tools.turns` fits them on scenes."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class TurnWeights:
    lips: np.ndarray
    """(features, 2): the log odds that a mouth is still, and that it moves to other speech, against that it speaks."""
    voice: np.ndarray
    """The log odds that two stretches of speech are different people's."""
    change: np.ndarray
    """The log odds that the speaker changes at a place."""


@cache
def shipped_weights() -> TurnWeights:
    return TurnWeights(**{name: np.array(values) for name, values in json.loads(WEIGHTS_FILE.read_bytes()).items()})
