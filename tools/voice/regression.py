"""Linear classifiers on pooled statistics, for the teacher and for the voice model's heads."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from edge_emotion.events import LABELS
from tools.voice.clips import PLAIN, UNACTED
from tools.voice.recordings import Recordings

CORPUS_PENALTY = 0.03
"""On how far a corpus's own sound, whatever its emotion, moves the logits."""
NOT_OFFERED = -30.0
"""Added to the logit of a label that a clip's corpus lacks."""


@dataclass(frozen=True)
class Head:
    """One linear layer on standardized statistics."""

    weights: torch.Tensor
    bias: torch.Tensor

    def logits(self, statistics: torch.Tensor) -> torch.Tensor:
        return statistics @ self.weights + self.bias


def offered_labels(recordings: Recordings) -> np.ndarray:
    """For each clip, which labels its corpus has. The others are left out of its softmax.

    Otherwise a model gains by telling the corpora apart, which is of no use on a new one.
    """
    corpora = recordings.column("corpus")
    given = recordings.labels[:, None] == np.arange(len(LABELS))
    offered = np.ones_like(given)
    for corpus in set(corpora) - {PLAIN, UNACTED}:
        offered[corpora == corpus] = given[corpora == corpus].any(0)
    return offered


def even_weights(*columns: np.ndarray) -> np.ndarray:
    """Each combination of the columns' values weighs 1 in all."""
    codes = np.stack([np.unique(column, return_inverse=True)[1] for column in columns], 1)
    _, groups, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    return 1 / sizes[groups.ravel()]


def corpus_directions(statistics: torch.Tensor, labels: np.ndarray, corpora: np.ndarray) -> torch.Tensor:
    """Where each corpus lies among the others once its labels are allowed for, scaled by the penalty."""
    design = np.column_stack([np.eye(len(LABELS))[labels], corpora[:, None] == np.unique(corpora)])
    offsets = (torch.from_numpy(np.linalg.pinv(design)).to(statistics) @ statistics)[len(LABELS) :]
    return CORPUS_PENALTY**0.5 * (offsets - offsets.mean(0))


def regression(
    statistics: torch.Tensor,
    targets: np.ndarray,
    weights: np.ndarray,
    offered: np.ndarray,
    l2_penalty: float,
    nuisances: torch.Tensor | None = None,
) -> Head:
    """Logistic regression with each example's softmax over its `offered` classes, blind along the `nuisances`."""
    shares = torch.from_numpy(weights / weights.sum()).to(statistics)
    masks = torch.from_numpy(NOT_OFFERED * ~offered).to(statistics)
    truth = torch.from_numpy(targets).to(statistics.device)
    matrix = statistics.new_zeros(statistics.shape[1], offered.shape[1]).requires_grad_()
    bias = statistics.new_zeros(offered.shape[1]).requires_grad_()
    optimizer = torch.optim.LBFGS([matrix, bias], max_iter=80, history_size=20, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = (matrix.T.contiguous() @ statistics.T).T + bias  # This way round is five times as quick on a CPU.
        losses = functional.cross_entropy(logits + masks, truth, reduction="none")
        value = losses @ shares + l2_penalty * matrix.square().sum()
        if nuisances is not None:
            value = value + (nuisances @ matrix).square().mean(0).sum()
        value.backward()
        return value

    optimizer.step(loss)
    return Head(matrix.detach(), bias.detach())
