"""The expression teacher: the first three stages of an ImageNet ResNet-18, tuned on the votes."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from tools.common.pretrained import pretrained_weights
from tools.common.scores import describe
from tools.common.training import fit, predict
from tools.common.workspace import Workspace
from tools.expression.data import voted_crops

PRETRAINED = "timm/resnet18.a1_in1k"


class _Block(nn.Module):
    """Named as in the pretrained file, so that its weights load as they are."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        shortcut = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else []))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        changed = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu_()))
        return (changed + self.downsample(features)).relu_()


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))
        self.head = nn.Linear(256, len(LABELS))
        weights = pretrained_weights(PRETRAINED)
        weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)
        self.load_state_dict(weights, strict=False)

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        larger = functional.interpolate(crops, size=64, mode="bilinear")
        features = functional.max_pool2d(self.bn1(self.conv1(larger)), 3, 2, 1).relu_()
        return self.head(self.layer3(self.layer2(self.layer1(features))).mean((2, 3)))


def train(space: Workspace) -> Teacher:
    torch.manual_seed(space.seed)
    model, crops, valid = Teacher(), voted_crops(space, "train"), voted_crops(space, "valid").labelled()

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = crops.batch(random, 64)
        return functional.cross_entropy(model(inputs), targets)

    def validate() -> str:
        return describe(valid.labels, predict(model, valid.inputs()).argmax(1))

    fit(space, "expression-teacher", model, loss, validate, steps=2400, rate=2e-3, pretrained=True)
    return model
