"""Fit a `Classifier` to labelled lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.words.reader import Meaning
from edge_emotion.replies.understanding.classifier import Classifier, meaning_features, term_value, terms

BATCH = 256
MIN_COUNT = 4
"""A term that is met less often gets no weight."""
MAX_TERMS = 80
INPUT_GAIN = 10.0
"""The embedding has unit length, so its values are too small for Adam's steps."""


@dataclass(frozen=True)
class Line:
    text: str
    label: Mapping[str, float]
    """The chance of each class that is not 0."""
    weight: float
    meaning: Meaning


@dataclass(frozen=True)
class Recipe:
    hidden_units: int = 256
    epochs: int = 6
    learning_rate: float = 0.003
    weight_decay: float = 0.1
    dropout: float = 0.2
    term_learning_rate: float = 0.1
    term_weight_decay: float = 0.01
    words_share: float = 0.4
    """The words and the meaning are each fitted alone, and their logits are then mixed, as they err differently."""


def fit_classifier(lines: Sequence[Line], classes: Sequence[str], recipe: Recipe) -> Classifier:
    """Cross-entropy, by AdamW with a rate that falls to 0. The thresholds are left to be chosen."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    vocabulary, term_rows, term_values = _term_table(lines)
    meanings = INPUT_GAIN * torch.from_numpy(np.array([meaning_features(line.meaning) for line in lines]))
    centre = meanings.mean(0)
    meanings -= centre
    targets = torch.tensor([[line.label.get(name, 0.0) for name in classes] for line in lines])
    weights = torch.tensor([line.weight for line in lines])
    of_terms = nn.Parameter(torch.zeros(len(vocabulary), len(classes)))
    hidden = nn.Parameter(0.03 * torch.randn(meanings.shape[1], recipe.hidden_units))
    hidden_bias = nn.Parameter(torch.zeros(recipe.hidden_units))
    of_hidden = nn.Parameter(0.03 * torch.randn(recipe.hidden_units, len(classes)))
    bias = nn.Parameter((weights @ targets / weights.sum()).log())
    words_bias = nn.Parameter(bias.detach().clone())
    groups = [
        {"params": [of_terms], "lr": recipe.term_learning_rate, "weight_decay": recipe.term_weight_decay},
        {"params": [hidden, hidden_bias, of_hidden], "weight_decay": recipe.weight_decay},
        {"params": [bias, words_bias], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, recipe.learning_rate, eps=1e-6, fused=True)
    batches = torch.cat([torch.randperm(len(lines)) for _ in range(recipe.epochs)]).split(BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    masks = functional.dropout(torch.ones(16 * BATCH, meanings.shape[1]), recipe.dropout)  # Drawing them is slow.
    for batch in batches:
        mask = masks[torch.randint(len(masks), batch.shape)]
        values = term_values[batch] * mask[:, :MAX_TERMS]
        logits = [words_bias + (functional.embedding(term_rows[batch], of_terms) * values[..., None]).sum(1)]
        if recipe.hidden_units:
            logits.append(bias + ((meanings[batch] * mask) @ hidden + hidden_bias).relu() @ of_hidden)
        losses = torch.stack([functional.cross_entropy(each, targets[batch], reduction="none") for each in logits])
        optimizer.zero_grad()
        (losses * weights[batch]).sum(0).mean().backward()
        optimizer.step()
        schedule.step()
    share = recipe.words_share if recipe.hidden_units else 1.0
    mixed_bias = share * words_bias + (1 - share) * bias
    fitted = (share * of_terms, INPUT_GAIN * hidden, hidden_bias - centre @ hidden, (1 - share) * of_hidden, mixed_bias)
    return Classifier(tuple(classes), vocabulary, {}, *(each.detach().numpy() for each in fitted))


def _term_table(lines: Sequence[Line]) -> tuple[dict[str, int], torch.Tensor, torch.Tensor]:
    """The vocabulary, and for each line the rows and values of its terms, padded with zeros."""
    said = [sorted(terms(line.text)) for line in lines]
    counts = Counter(term for each in said for term in each)
    vocabulary = {term: row for row, term in enumerate(sorted(term for term in counts if counts[term] >= MIN_COUNT))}
    rows = np.zeros((len(lines), MAX_TERMS), np.int64)
    values = np.zeros((len(lines), MAX_TERMS), np.float32)
    for place, each in enumerate(said):
        known = [vocabulary[term] for term in each if term in vocabulary][:MAX_TERMS]
        rows[place, : len(known)] = known
        values[place, : len(known)] = term_value(len(each))
    return vocabulary, torch.from_numpy(rows), torch.from_numpy(values)
