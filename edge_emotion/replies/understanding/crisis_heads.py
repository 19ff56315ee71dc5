"""The crisis guard's learned heads: a logistic regression for each kind of crisis, on a text's meaning."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from edge_emotion.perception.words.reader import Meaning

HEADS_FILE = Path(__file__).with_suffix(".json")
"""`python -m tools.guard` writes it."""
LOGIT_SCALE = 0.1
"""Brings the text model's own logits near to the size of the embedding's values."""


def features(meaning: Meaning) -> np.ndarray:
    """The sentence embedding, and the text model's own scores that bear on a crisis."""
    scores = np.clip([meaning.crisis, meaning.all_clear, meaning.complaint, meaning.resolved], 0.001, 0.999)
    return np.concatenate([meaning.embedding, LOGIT_SCALE * np.log(scores / (1 - scores))])


def crisis_logit(crisis: str, meaning: Meaning) -> float:
    """The head fires from 0 up."""
    weights, bias = _heads()[crisis]
    values = features(meaning)
    if weights.shape != values.shape:  # A site's own text model, which the heads were not fitted to.
        return -np.inf
    return float(weights @ values) + bias


@cache
def _heads() -> dict[str, tuple[np.ndarray, float]]:
    heads = json.loads(HEADS_FILE.read_bytes())["heads"]
    return {crisis: (np.array(head["weights"]), head["bias"]) for crisis, head in heads.items()}
