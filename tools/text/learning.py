"""The loss and the check on `valid` that the text teacher and its student share."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch.nn import functional

from edge_emotion.perception.words.heads import HEADS, PLACES, SERVICE
from tools.text.examples import CHOICES, Example

WEIGHTS = {"emotion": 1.5, "fine": 0.8, "dimensions": 1.5, "sentiment": 0.4, "grade": 1.0, "intent": 1.0, "irony": 2.0}
WEIGHTS |= dict.fromkeys(SERVICE, 2.0)


def loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Each head learns only from the rows that say something of it."""
    total, said, wanted = logits.new_zeros((), dtype=torch.float32), ~targets.isnan(), targets.nan_to_num()
    for head, place in PLACES.items():
        given = logits[:, place].float()
        if head in CHOICES:
            each = -given.log_softmax(1) * wanted[:, place]
        elif head == "dimensions":
            each = (given - wanted[:, place]).square()
        else:
            each = functional.binary_cross_entropy_with_logits(given, wanted[:, place], reduction="none")
        total = total + WEIGHTS.get(head, 1.0) * (each * said[:, place]).sum()
    return total / len(logits)


def as_targets(logits: torch.Tensor) -> torch.Tensor:
    """A teacher's outputs in the form of an example's target."""
    forms = {**dict.fromkeys(CHOICES, lambda values: values.softmax(1)), "dimensions": lambda values: values}
    return torch.cat([forms.get(head, torch.sigmoid)(logits[:, PLACES[head]].float()) for head in HEADS], 1)


def describe(examples: Sequence[Example], logits: np.ndarray) -> str:
    corpora, targets = np.array([each.corpus for each in examples]), np.stack([each.target for each in examples])

    def pair(corpus: str, head: str) -> tuple[np.ndarray, np.ndarray]:
        rows = (corpora == corpus) & ~np.isnan(targets[:, PLACES[head].start])
        return targets[rows, PLACES[head]], logits[rows, PLACES[head]]

    def f1(corpus: str, head: str, average: str) -> float:
        return f1_score(*(each.argmax(1) for each in pair(corpus, head)), average=average)

    (fine, fine_logits), (irony, irony_logits) = pair("goemotions", "fine"), pair("irony", "irony")
    complaints, complaint_logits = pair("airline", "complaint")
    figures = {
        "GoEmotions": f1_score(fine, fine_logits > -0.9, average="macro", zero_division=0),
        "MELD": f1("meld", "emotion", "weighted"),
        "SST-5": f1("sst5", "grade", "micro"),
        "situations": f1("situations", "situation", "micro"),
        "valence": np.corrcoef([each[:, 0] for each in pair("emobank", "dimensions")])[0, 1],
        "ISEAR": f1("isear", "emotion", "micro"),
        "DailyDialog": f1("dailydialog", "emotion", "macro"),
        "irony": np.mean(irony == (irony_logits > 0)),
        "intents": f1("intents", "intent", "micro"),
        "airline": f1_score(complaints > 0.5, complaint_logits > 0, average="macro"),
        "requests": f1("requests", "emotion", "micro"),
    }
    return ", ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())
