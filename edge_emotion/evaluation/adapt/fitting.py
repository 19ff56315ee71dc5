"""Fit one head: a logistic regression that is regularized towards leaving the model as it is."""

from collections.abc import Callable, Sequence

import numpy as np

from edge_emotion.evaluation.adapt.clips import Clip
from edge_emotion.events import LABELS
from edge_emotion.evidence import softmax
from edge_emotion.runtime.adaptation import Head

K = len(LABELS)
UNCHANGED = Head(np.eye(K), np.zeros(K))
SCALE_PENALTY = 2.0
"""The penalty on changing the temperature."""
ANCHOR_CLIPS, ANCHOR_LOGIT = 3.0, 4.0
"""A label that the site has no clips of gets this many made-up ones, which lead by this much, so it stays possible."""


def fit_head(clips: Sequence[Clip], offset_penalty: float, l2_penalty: float, on_features: bool) -> Head:
    """The penalties are on each label's offset and on the weights. An infinite `l2_penalty` leaves no weights."""
    logits = np.array([clip.shares @ clip.logits for clip in clips])
    logits -= logits.mean(1, keepdims=True)
    inputs = np.array([clip.shares @ clip.features for clip in clips]) if on_features else logits
    truth, weights = np.eye(K)[[clip.label for clip in clips]], balance(clips)
    present, centre = truth.any(0), weights @ inputs / len(clips)
    spread = np.sqrt(np.mean(np.square(inputs - centre).sum(1))) + 1e-6
    reach = 1 / (spread * np.sqrt(l2_penalty))  # In these units, the weights' penalty is 1 whatever is asked.
    inputs = (inputs - centre) * reach

    absent = np.eye(K)[~present]
    anchors = logits.mean(0) * ~absent.astype(bool) + absent * (logits.max(1).mean() + ANCHOR_LOGIT)
    logits, truth = np.vstack([logits, anchors - anchors.mean(1, keepdims=True)]), np.vstack([truth, absent])
    inputs = np.vstack([inputs, np.zeros((len(absent), inputs.shape[1]))])
    weights = np.concatenate([weights, np.full(len(absent), ANCHOR_CLIPS)])
    penalties = np.concatenate([[SCALE_PENALTY], np.full(K, offset_penalty), np.ones(inputs.shape[1] * K)])

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        scores = softmax((1 + change[0]) * logits + change[1 : 1 + K] + inputs @ change[1 + K :].reshape(-1, K))
        errors = (scores - truth) * weights[:, None]
        gradient = np.concatenate([[np.sum(errors * logits)], errors.sum(0), (inputs.T @ errors * present).ravel()])
        log_loss = -weights @ np.log((scores * truth).sum(1) + 1e-300)
        return log_loss + penalties @ change**2 / 2, gradient + penalties * change

    change = _minimum(loss, np.zeros(len(penalties)))
    scaled, added = (1 + change[0]) * np.eye(K), change[1 + K :].reshape(-1, K) * reach
    return Head(np.vstack([scaled, added]) if on_features else scaled + added, change[1 : 1 + K] - centre @ added)


def balance(clips: Sequence[Clip]) -> np.ndarray:
    """Each clip's weight, 1 on average: halfway between accuracy, where all are equal, and mean recall."""
    labels = np.array([clip.label for clip in clips])
    weights = np.bincount(labels)[labels] ** -0.5
    return weights / weights.mean()


def _minimum(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], place: np.ndarray) -> np.ndarray:
    """L-BFGS, for a convex loss. scipy has it, but is too heavy for the base install."""
    value, gradient = loss(place)
    memory: list[tuple[np.ndarray, np.ndarray]] = []
    for _ in range(200):
        step, shares = -gradient, []
        for moved, turned in reversed(memory):
            shares.append(moved @ step / (moved @ turned))
            step = step - shares[-1] * turned
        step = step * (memory[-1][0] @ memory[-1][1] / (memory[-1][1] @ memory[-1][1]) if memory else 0.01)
        for (moved, turned), share in zip(memory, reversed(shares), strict=True):
            step = step + moved * (share - turned @ step / (moved @ turned))
        while (tried := loss(place + step))[0] > value + 1e-4 * (gradient @ step) and np.abs(step).max() > 1e-9:
            step = step / 2
        if value - tried[0] < 1e-6 * value:
            break
        memory = [*memory[-5:], (step, tried[1] - gradient)]
        place, (value, gradient) = place + step, tried
    return place
