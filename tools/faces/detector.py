"""The face detector: for each 8x8 cell a score, a square and five key points."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.face.preprocess import (
    DETECTOR_FACE_SIDE,
    DETECTOR_STRIDE,
    Region,
    crop,
    pyramid,
    standardize,
)
from tools.common.layers import Residual, conv
from tools.common.pictures import degrade
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.faces.scenes import Scene, load_scenes, sampling_shares

PATCH = 96
CELLS = PATCH // DETECTOR_STRIDE
SMALLEST, LARGEST = 10, 84
SHARES = {"scenes/images.csv": 0.85, "faces/portraits.csv": 0.08, "faces/ferplus.csv": 0.07}
_GRID = (np.stack(np.meshgrid(np.arange(CELLS), np.arange(CELLS))) + 0.5) * DETECTOR_STRIDE


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(1, 16, 2), conv(16, 24, 2), conv(24, 32, 2), Residual(32))
        self.coarse = nn.Sequential(conv(32, 64, 2), Residual(64), conv(64, 64), conv(64, 32, kernel=1))
        self.merge = conv(32, 48)
        self.score, self.shape = nn.Conv2d(48, 1, 1), nn.Conv2d(48, 13, 1)
        nn.init.constant_(self.score.bias, -4.0)  # type: ignore[arg-type]

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine = self.fine(picture)
        merged = self.merge(fine + functional.interpolate(self.coarse(fine), scale_factor=2.0))
        return self.score(merged), self.shape(merged)


def _patch(scene: Scene, view: Region, random: np.random.Generator) -> np.ndarray:
    patch = standardize(degrade(crop(scene.grey, view, PATCH), random, strength=0.7))
    # The product standardizes whole pictures, so a part of one has any contrast, and zeros lie around it.
    patch = patch * np.exp(random.uniform(-0.9, 0.4)) + random.normal(0, 0.4)
    along = (np.arange(PATCH, dtype=np.float32) + 0.5) / PATCH - 0.5
    x, y = along[None] * view.side, along[:, None] * view.side
    cos, sin = np.cos(view.angle), np.sin(view.angle)
    height, width = scene.grey.shape
    inside_x = np.abs(view.x + x * cos - y * sin - width / 2) < width / 2
    inside_y = np.abs(view.y + x * sin + y * cos - height / 2) < height / 2
    return (patch * (inside_x & inside_y)).astype(np.float32)


def _targets(scene: Scene, view: Region) -> np.ndarray:
    """For each cell: face or not, whether that counts, the 13 shape values, and whether key points are known."""
    targets = np.zeros((16, CELLS, CELLS), np.float32)
    targets[1] = 1
    for face in scene.faces:
        if max(abs(face.region.x - view.x), abs(face.region.y - view.y)) > view.side:
            continue
        centre = (view.from_picture(np.array([face.region.x, face.region.y])) + 0.5) * PATCH
        side, offset = face.region.side * PATCH / view.side, centre[:, None, None] - _GRID
        distance = np.abs(offset).max(0)
        targets[1, (distance < max(0.33 * side, 8)) & (targets[0] == 0)] = 0
        if face.ignore or not SMALLEST <= side <= LARGEST or np.abs(centre - PATCH / 2).max() > PATCH / 2:
            continue
        near = distance <= max(0.17 * side, 4.5)
        targets[:2, near] = 1
        targets[2:4, near] = offset[:, near] / DETECTOR_STRIDE
        targets[4, near] = np.log(side / DETECTOR_FACE_SIDE)
        targets[15, near] = face.points is not None
        if face.points is not None:
            targets[5:15, near] = (((view.from_picture(face.points) + 0.5) * PATCH - centre) / side).reshape(-1, 1)
    return targets


class _Patches:
    def __init__(self, scenes: list[Scene]) -> None:
        self._faces = [(scene, face.region) for scene in scenes for face in scene.faces if not face.ignore]
        self._chances = sampling_shares([scene.manifest for scene, _ in self._faces], SHARES)
        self._backgrounds = [scene for scene in scenes if scene.manifest.startswith("scenes")]
        self._backgrounds += [scene for scene in scenes if not scene.faces] * 3

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        views = []
        for index in random.choice(len(self._faces), round(0.65 * size), p=self._chances):
            scene, face = self._faces[index]
            largest = 200 if random.random() < 0.1 else LARGEST
            smallest = max(SMALLEST + 1, face.side / 6)
            wanted = np.exp(random.uniform(np.log(smallest), np.log(max(min(largest, 2.2 * face.side), smallest))))
            side = PATCH * face.side / wanted
            views.append((scene, *((face.x, face.y) + random.uniform(-0.33, 0.33, 2) * side), side))
        for index in random.integers(len(self._backgrounds), size=size - len(views)):
            scene = self._backgrounds[index]
            y, x = random.uniform(0.1, 0.9, 2) * scene.grey.shape
            views.append((scene, x, y, PATCH * np.exp(random.uniform(-0.5, 1.2))))
        patches, targets = [], []
        for scene, x, y, side in views:
            if random.random() < 0.5:
                scene, x = scene.mirrored(), scene.grey.shape[1] - x
            view = Region(x, y, side, random.normal(0, 0.22) * (random.random() < 0.6))
            patches.append(_patch(scene, view, random))
            targets.append(_targets(scene, view))
        return torch.from_numpy(np.stack(patches)), torch.from_numpy(np.stack(targets))


def _loss(model: Detector, patches: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    score, shape = model(patches)
    face, counts, has_points = targets[:, :1], targets[:, 1:2], targets[:, 15:]
    # A face weighs the same whether it covers one cell or many.
    weight = face * torch.exp(-1.5 * targets[:, 4:5].clamp(min=-0.3))
    focus = (score.sigmoid() - face).abs()
    found = functional.binary_cross_entropy_with_logits(score, face, reduction="none") * focus
    error = functional.smooth_l1_loss(shape, targets[:, 2:15], reduction="none", beta=0.05)
    placed = 0.4 * error[:, :2].sum(1, True) + error[:, 2:3] + 0.4 * has_points * error[:, 3:].sum(1, True)
    return (found * (2 * weight + counts - face) + placed * weight).sum() / weight.sum().clamp(min=1)


def train(space: Workspace) -> Detector:
    torch.manual_seed(space.seed)
    model, patches = Detector(), _Patches(load_scenes(space, "train"))
    valid = _Patches(load_scenes(space, "valid")).batch(np.random.default_rng(0), 256)

    @torch.no_grad()
    def validate() -> str:
        return f"loss {_loss(model, *valid):.3f}"

    fit(
        space,
        "detector",
        model,
        lambda random: _loss(model, *patches.batch(random, 48)),
        validate,
        steps=7000,
        rate=6e-3,
    )
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    scenes = [scene for scene in load_scenes(space, "train") if "ferplus" not in scene.manifest]
    return np.stack([pyramid(scenes[i].grey)[0] for i in random.integers(len(scenes), size=96)])
