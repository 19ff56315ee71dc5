"""Fit some heads again on the finished encoder. Among so many others, they do not converge in the course."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from edge_emotion.perception.words.heads import PLACES, SERVICE
from tools.common.training import quick_precision
from tools.common.workspace import Workspace
from tools.text.examples import Example
from tools.text.network import HIDDEN, Text
from tools.text.windows import Windows

COUNTS = {
    **{"airline": 8000, "irony": 2500, "requests": 1500, "situations": 1200, "goemotions": 1200, "sarcasm": 400},
    **{"lines-crisis": 2500, "lines-figure": 2000, "lines-sarcasm": 600, "lines-thanks": 700, "lines-request": 600},
    **{"lines-complaint": 500, "lines-fault": 700, "lines-distress": 300, "own": 2000},
}
"""How many examples of a corpus are used."""
OTHER_LINES = 100
FITS: dict[str, tuple[float, Mapping[str, float]]] = {
    "complaint": (0.003, {}),
    "crisis": (0.003, {}),
    "irony": (0.0015, {"irony": 4.0}),
}
"""Each head's inverse L2 penalty, and the corpora that weigh other than 1."""
CORRECTED = {"lines-loss": 20.0, "lines-sarcasm": 3.0}
"""The kinds whose emotion the course leaves half learned, with their weights. A theft reads too much as a request."""
CORRECTION_PENALTY = 100.0


@torch.no_grad()
def sample_features(
    space: Workspace, model: Text, vocabulary: Sequence[str], examples: Sequence[Example]
) -> tuple[list[Example], torch.Tensor]:
    dice, windows = random.Random(space.seed), Windows(vocabulary, space.device)
    chosen = []
    for corpus in sorted({each.corpus for each in examples}):
        own = [each for each in examples if each.corpus == corpus]
        count = COUNTS.get(corpus, OTHER_LINES if corpus.startswith("lines-") else 0)
        chosen += dice.sample(own, min(len(own), int(np.ceil(count * min(space.effort, 1)))))
    with quick_precision(model):
        return chosen, windows.pooled(model, [windows.varied(each, dice) for each in chosen])


@torch.no_grad()
def refit(model: Text, examples: Sequence[Example], pooled: torch.Tensor) -> None:
    """A logistic regression for each. A service head sees the pooled layers as well as the hidden one."""
    hidden = model.head[:-1](pooled[:, -HIDDEN:])
    _correct_emotion(model, examples, hidden)
    state = model.state_dict()
    for head, (strength, weights) in FITS.items():
        rows = [row for row, each in enumerate(examples) if each.has(head)]
        inputs = (torch.cat([hidden, pooled], 1) if head in SERVICE else hidden)[rows].cpu().numpy()
        mean, deviation = inputs.mean(0), inputs.std(0) + 0.05
        truth = [examples[row].target[PLACES[head]].item() > 0.5 for row in rows]
        fitted = LogisticRegression(C=strength, max_iter=100, tol=1e-3)
        fitted.fit((inputs - mean) / deviation, truth, [weights.get(examples[row].corpus, 1.0) for row in rows])
        slopes = fitted.coef_[0] / deviation
        state["head.2.weight"][PLACES[head]] = torch.tensor(slopes[:HIDDEN])
        state["head.2.bias"][PLACES[head]] = float(fitted.intercept_[0] - mean @ slopes)
        if head in SERVICE:
            state["service.weight"][SERVICE.index(head)] = torch.tensor(slopes[HIDDEN:])


def _correct_emotion(model: Text, examples: Sequence[Example], hidden: torch.Tensor) -> None:
    """Move the emotion head towards the labels of `CORRECTED`, and hold it where it is on all the rest."""
    before = model.head[-1](hidden)[:, PLACES["emotion"]]
    wanted = before.softmax(1)
    for row, each in enumerate(examples):
        if each.corpus in CORRECTED:
            wanted[row] = torch.from_numpy(each.target[PLACES["emotion"]])
    weights = hidden.new_tensor([CORRECTED.get(each.corpus, 1.0) for each in examples])
    change = hidden.new_zeros((wanted.shape[1], HIDDEN), requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = weights @ functional.cross_entropy(before + hidden @ change.T, wanted, reduction="none")
        total = total + CORRECTION_PENALTY * change.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    model.state_dict()["head.2.weight"][PLACES["emotion"]] += change
