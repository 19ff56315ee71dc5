"""The expression model: a small plain network that learns from the votes and from the teacher."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.face.preprocess import EXPRESSION_SIDE, crop
from tools.common import metrics
from tools.common.layers import Residual, conv
from tools.common.training import fit, predict
from tools.common.workspace import Workspace
from tools.expression import teacher
from tools.expression.data import Crops, voted_crops
from tools.faces.scenes import load_scenes

WITH_MARGIN = 64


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


def _scene_crops(space: Workspace) -> Crops:
    """Faces in the wild, framed as the product frames them. Only the portraits have a label, a noisy one."""
    pictures, labels = [], []
    for scene in load_scenes(space, "train"):
        for face in scene.faces:
            if "ferplus" not in scene.manifest and face.mouth is not None and face.region.side >= 32:
                pictures.append(crop(scene.grey, face.region.scaled(WITH_MARGIN / EXPRESSION_SIDE), WITH_MARGIN))
                labels.append(LABELS.index(scene.label) if scene.label else -1)
    targets = np.array(labels)[:, None] == np.arange(len(LABELS))
    return Crops(pictures, targets.astype(np.float32), np.array(labels))


def _taught_crops(space: Workspace) -> Crops:
    """Every training crop, with what people said of it blended with what the teacher says."""
    model, voted, wild = teacher.train(space), voted_crops(space, "train"), _scene_crops(space)
    targets = []
    for crops, teachers_share in ((voted, 0.35), (wild, 0.5)):
        scores = torch.from_numpy(predict(model, crops.inputs())).softmax(1).numpy()
        targets.append((1 - teachers_share) * crops.targets + teachers_share * scores)
    return Crops(voted.pictures + wild.pictures, np.concatenate(targets), np.concatenate([voted.labels, wild.labels]))


def train(space: Workspace) -> Expression:
    crops = space.cached("expression-taught.crops", lambda: _taught_crops(space))
    torch.manual_seed(space.seed)
    model, valid = Expression(), voted_crops(space, "valid").labelled()

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = crops.batch(random, 96)
        return functional.cross_entropy(model(inputs)[0].flatten(1), targets)

    def validate() -> str:
        return metrics.describe(valid.labels, predict(lambda x: model(x)[0], valid.inputs()).argmax(1).ravel())

    fit(space, "expression", model, loss, validate, steps=7000, rate=4e-3, decay=0.15)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return random.choice(voted_crops(space, "train").inputs(), 512)
