"""Keeps the model's sentence embedding close to that of the MiniLM from which it came."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from tools.common.training import quick_precision
from tools.text import network
from tools.text.examples import Example
from tools.text.windows import LONGEST, Windows

CORPORA = ("requests", "talk", "airline", "situations", "lines-", "own")
"""The beginnings of the names of the corpora on which the embedding is taught: those most like a site's talk."""
RIDGE = 0.03


def teaches_embedding(each: Example) -> bool:
    return each.corpus.startswith(CORPORA) and not each.context


class PlainEmbeddings:
    """The untuned model's embedding of a text, computed once."""

    def __init__(self, pretrained: str, device: str) -> None:
        vocabulary = network.choose_vocabulary(pretrained, (), 10**6)
        self._model = network.from_pretrained(pretrained, vocabulary).to(device).requires_grad_(False)
        self._windows = Windows(vocabulary, device)
        self._known: dict[str, torch.Tensor] = {}

    @torch.no_grad()
    def __call__(self, examples: Sequence[Example]) -> torch.Tensor:
        if new := [each for each in examples if each.text not in self._known]:
            with quick_precision(self._model):
                windows = [self._windows.as_written(each)[:, :LONGEST] for each in new]
                pooled = self._windows.pooled(self._model, windows)
            units = functional.normalize(pooled[:, -network.HIDDEN :])
            self._known.update(zip((each.text for each in new), units, strict=True))
        return torch.stack([self._known[each.text] for each in examples])


def embedding_loss(given: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Summed over the texts."""
    return (1 - functional.cosine_similarity(given.float(), wanted)).sum()


@torch.no_grad()
def fit_embedding(model: network.Text, pooled: torch.Tensor, wanted: torch.Tensor) -> None:
    """Start the embedding's layer at the ridge regression. Its output gets the size of the other layers'."""
    inputs, outputs = pooled.double(), wanted.double() * network.HIDDEN**0.5
    centred = inputs - inputs.mean(0)
    covariance = centred.T @ centred
    penalty = RIDGE * covariance.diagonal().mean() * torch.eye(len(covariance), device=pooled.device)
    weight = torch.linalg.solve(covariance + penalty, centred.T @ outputs)
    model.embed.weight.copy_(weight.T)
    model.embed.bias.copy_(outputs.mean(0) - inputs.mean(0) @ weight)
