"""The key-point model. On a crop it says whether a face is there, and gives its points, mouth gap, pose and cover."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.face.preprocess import POSE_DEGREES
from tools.common.layers import Residual, conv
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.faces import detector
from tools.faces.crops import Crops, HardCases
from tools.faces.negatives import false_alarms, false_fits
from tools.faces.scenes import CROPS, GENKI, PORTRAITS, SCENES, Scene, load_animals, load_scenes

BASE_STEPS = 6000
TUNING_STEPS = 4500
BASE_LOSS_WEIGHTS = {"presence": 1.0, "points": 20.0, "mouth": 3.0}
TUNING_LOSS_WEIGHTS = {"presence": 1.5, "points": 20.0, "mouth": 3.5, "pose": 2.0, "covered": 0.7}
HARD_CASES = HardCases(
    profile_weight=2.0, real_mask_weight=2.0, drawn_mask_share=0.07, backlit_share=0.05, animal_share=0.25
)


class Landmarks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 2, kernel=5),
            conv(16, 32, 2),
            Residual(32),
            conv(32, 64, 2),
            conv(64, 64),
            conv(64, 64, 2),
            nn.Conv2d(64, 96, 4, bias=False),
            nn.BatchNorm2d(96),
            nn.ReLU(),
        )
        self.presence = nn.Conv2d(96, 1, 1)
        self.points = nn.Conv2d(96, 10, 1)
        self.mouth = nn.Conv2d(96, 1, 1)
        self.pose = nn.Conv2d(96, 2, 1)
        self.covered = nn.Conv2d(96, 1, 1)
        for head in (self.points, self.mouth, self.pose, self.covered):
            nn.init.zeros_(head.weight)

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, ...]:
        features = self.body(crops)
        return tuple(head(features) for head in (self.presence, self.points, self.mouth, self.pose, self.covered))


def _weighted_mean(values: torch.Tensor, trust: torch.Tensor) -> torch.Tensor:
    return (values * trust).sum() / trust.expand_as(values).sum()


def _losses(model: Landmarks, inputs: torch.Tensor, targets: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    presence, points, mouth, pose, covered = (output.flatten(1).float() for output in model(inputs))
    # Where the target is only a probability, this loss is bounded, so the model may call a bare face bare.
    agreement = targets["covered"] * covered.sigmoid() + (1 - targets["covered"]) * (-covered).sigmoid()
    return {
        "presence": functional.binary_cross_entropy_with_logits(presence, targets["face"]),
        "points": _weighted_mean((points - targets["points"]).abs(), targets["points_trust"]),
        "mouth": _weighted_mean((mouth - targets["mouth"]).abs(), targets["mouth_trust"]),
        "pose": _weighted_mean((pose - targets["pose"]).abs(), targets["pose_trust"]),
        "covered": _weighted_mean(-(agreement + 1e-6).log(), targets["covered_trust"]),
    }


def _tuning_scenes(space: Workspace, split: str) -> list[Scene]:
    return load_scenes(space, split, (SCENES, PORTRAITS, CROPS, GENKI)) + load_animals(space, split)


def train(space: Workspace) -> Landmarks:
    """Learn plain faces first. Then add the pose, the masks, and what the model itself takes for a face."""
    scenes = _tuning_scenes(space, "train")
    alarms = space.cached("landmarks.alarms", lambda: false_alarms(detector.train(space), scenes))
    valid = Crops(load_scenes(space, "valid"), [], HardCases()).batch(np.random.default_rng(0), 1536)
    torch.manual_seed(space.seed)
    model = Landmarks()

    @torch.no_grad()
    def validate() -> str:
        losses = _losses(model, *valid)
        losses["pose"] *= POSE_DEGREES
        return ", ".join(f"{name} {value:.4f}" for name, value in losses.items())

    def train_phase(name: str, crops: Crops, weights: dict[str, float], steps: int, rate: float) -> None:
        def loss(random: np.random.Generator) -> torch.Tensor:
            losses = _losses(model, *crops.batch(random, 96))
            return torch.stack([weight * losses[head] for head, weight in weights.items()]).sum()

        fit(space, name, model, loss, validate, steps=steps, rate=rate)

    train_phase("landmarks", Crops(scenes, alarms, HardCases()), BASE_LOSS_WEIGHTS, BASE_STEPS, rate=3e-3)
    fits = space.cached("landmarks.fits", lambda: false_fits(model, scenes, np.random.default_rng(space.seed)))
    hard_crops = Crops(scenes, alarms + fits, HARD_CASES)
    train_phase("landmarks.tuning", hard_crops, TUNING_LOSS_WEIGHTS, TUNING_STEPS, rate=2e-3)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return Crops(load_scenes(space, "train"), [], HARD_CASES).batch(random, 512)[0].numpy()
