"""The expression model: a small plain network that learns still faces first, and then talking ones."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from tools.common.export import load_weights
from tools.common.layers import Residual, conv
from tools.common.scores import describe
from tools.common.training import fit, predict
from tools.common.workspace import Workspace
from tools.expression import talking, teacher
from tools.expression.data import Crops, voted_crops


class Expression(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(conv(1, 16), conv(16, 32, 2), conv(32, 32)),
            *(conv(32, 64, 2), Residual(64)),
            *(conv(64, 96, 2), Residual(96)),
            *(conv(96, 160, 2), nn.AdaptiveAvgPool2d(1), nn.Dropout(0.1), nn.Conv2d(160, len(LABELS), 1)),
        )

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.layers[:-2](crops)
        return self.layers[-2:](features), features


def _taught_crops(space: Workspace) -> Crops:
    """The voted crops and faces in the wild, with what people said of each blended with what the teacher says."""
    model = teacher.train(space)
    voted = voted_crops(space, "train")
    wild, _ = talking.wild_faces(space)
    targets = []
    for crops, teachers_share in ((voted, 0.35), (wild, 0.5)):
        scores = torch.from_numpy(predict(model, crops.inputs())).softmax(1).numpy()
        targets.append((1 - teachers_share) * crops.targets + teachers_share * scores)
    return Crops(voted.pictures + wild.pictures, np.concatenate(targets), np.concatenate([voted.labels, wild.labels]))


def still_model(space: Workspace) -> nn.Module:
    """The base phase: a model that knows only still faces."""
    torch.manual_seed(space.seed)
    model = Expression()
    if space.start:
        return load_weights(model, space.start / "expression.safetensors")
    crops = space.cached("expression-taught.crops", lambda: _taught_crops(space))
    valid = voted_crops(space, "valid").labelled()

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = crops.batch(random, 96)
        return functional.cross_entropy(model(inputs)[0].flatten(1), targets)

    def validate() -> str:
        return describe(valid.labels, talking.scores_of(model, valid).argmax(1))

    fit(space, "expression", model, loss, validate, steps=7000, rate=4e-3, decay=0.15)
    return model


def train(space: Workspace) -> nn.Module:
    return talking.tune(space, still_model(space))


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return random.choice(voted_crops(space, "train").inputs(), 512)
