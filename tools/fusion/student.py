"""The fusion model: from a person's last seconds of evidence to how far each channel is believed about each label."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.tracking.learned_fusion import LEARNED, ROWS, STEPS, centred_logs
from tools.common.scores import describe
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.fusion.scenes import Scenes

WIDTH = 32
SCENES = 60_000
HELD_BACK = 0.05
"""This share of the scenes only shows how training goes."""
SPREAD_PENALTY = 0.1
"""On treating the labels differently, since 14 actors' habits say little of anyone else's."""
SHARPNESS = 0.8
"""A factor on the fused logits. Real strangers are harder than these scenes; chosen on `valid` Javanese video."""


class Fusion(nn.Module):
    """Convolutions over time with no padding, so that it reads only the past."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Conv2d(1, WIDTH, (ROWS, 1)), nn.ReLU()),
            *(nn.Conv2d(WIDTH, WIDTH, (1, 3), stride=(1, 3)), nn.ReLU()),
            *(nn.Conv2d(WIDTH, WIDTH, (1, STEPS // 3)), nn.ReLU()),
        )
        self.weights = nn.Conv2d(WIDTH, (len(LEARNED) + 1) * len(LABELS), 1)
        nn.init.zeros_(self.weights.weight)

    def forward(self, history: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.weights(self.body(history)),)


def _drawn(space: Workspace, count: int, random: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """Histories, the centred logarithms of the channels' last scores, and labels."""
    scenes = Scenes(space, space.float_bundle)
    drawn = [scenes.draw(random) for _ in range(count)]
    histories = np.stack([each.history for each in drawn])
    logs = centred_logs(np.stack([each.scores for each in drawn])).astype(np.float32)
    return torch.from_numpy(histories), torch.from_numpy(logs), torch.tensor([each.label for each in drawn])


def _logits(weights: torch.Tensor, logs: torch.Tensor) -> torch.Tensor:
    """As `FusionWeights.combine` computes them."""
    return (weights[:, :-1].exp() * logs).sum(1) + weights[:, -1]


@torch.no_grad()
def _soften(model: Fusion) -> None:
    """The last outputs are a bias, and the others are logarithms of exponents."""
    weight = model.get_parameter("weights.weight")
    bias = model.get_parameter("weights.bias")
    bias[: -len(LABELS)] += np.log(SHARPNESS)
    bias[-len(LABELS) :] *= SHARPNESS
    weight[-len(LABELS) :] *= SHARPNESS


def train(space: Workspace) -> Fusion:
    torch.manual_seed(space.seed)
    model = Fusion()
    count = max(round(SCENES * space.effort), 100)
    histories, logs, labels = _drawn(space, count, np.random.default_rng(space.seed))
    held_back = round(HELD_BACK * count)

    def weights_of(chosen: np.ndarray) -> torch.Tensor:
        return model(histories[chosen])[0].reshape(len(chosen), -1, len(LABELS)).float()

    def loss(random: np.random.Generator) -> torch.Tensor:
        chosen = random.integers(held_back, count, 256)
        weights = weights_of(chosen)
        spread = weights[:, :, 1:].var(2).sum(1).mean()
        return functional.cross_entropy(_logits(weights, logs[chosen]), labels[chosen]) + SPREAD_PENALTY * spread

    @torch.no_grad()
    def validate() -> str:
        chosen = np.arange(held_back)
        return describe(labels[chosen].numpy(), _logits(weights_of(chosen), logs[chosen]).argmax(1).numpy())

    fit(space, "fusion", model, loss, validate, steps=1500, rate=4e-3, checkpoints=3)
    _soften(model)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return _drawn(space, 500, random)[0].numpy()
