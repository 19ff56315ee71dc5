"""The face detector: for each 8x8 cell a score, a square and five key points."""

from dataclasses import dataclass, replace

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
from tools.common.pictures import backlight, degrade, in_crop
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.faces.scenes import CROPS, PORTRAITS, SCENES, Face, Scene, load_animals, load_scenes, sampling_shares

PATCH = 96
CELLS = PATCH // DETECTOR_STRIDE
LARGEST = 84
"""The largest face that it learns, in pixels of its input."""
SHARES = {SCENES: 0.85, PORTRAITS: 0.08, CROPS: 0.07}
_GRID = (np.stack(np.meshgrid(np.arange(CELLS), np.arange(CELLS))) + 0.5) * DETECTOR_STRIDE
Example = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Phase:
    """One stage of training, and how much of it goes to hard pictures."""

    name: str
    steps: int
    rate: float
    smallest: float
    """The smallest face, in pixels of the input. A twentieth of a 16:9 picture's height is 9."""
    tiny_share: float = 0.0
    tilted_share: float = 0.0
    backlit_share: float = 0.0
    animals: bool = False


BASE = Phase("detector", steps=7000, rate=6e-3, smallest=10)
TUNING = Phase(
    "detector.tuning",
    steps=4000,
    rate=3e-3,
    smallest=7,
    tiny_share=0.15,
    tilted_share=0.3,
    backlit_share=0.1,
    animals=True,
)


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(1, 16, 2), conv(16, 24, 2), conv(24, 32, 2), Residual(32))
        self.coarse = nn.Sequential(conv(32, 64, 2), Residual(64), conv(64, 64), conv(64, 32, kernel=1))
        self.merge = conv(32, 48)
        self.score = nn.Conv2d(48, 1, 1)
        self.shape = nn.Conv2d(48, 13, 1)
        nn.init.constant_(self.score.bias, -4.0)  # type: ignore[arg-type]

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine = self.fine(picture)
        merged = self.merge(fine + functional.interpolate(self.coarse(fine), scale_factor=2.0))
        return self.score(merged), self.shape(merged)


def _patch(scene: Scene, view: Region, backlit: Region | None, random: np.random.Generator) -> np.ndarray:
    """The detector's input for a view. `backlit` is a face of the scene to put before a bright window."""
    grey = crop(scene.grey, view, PATCH)
    if backlit:
        grey = backlight(grey, in_crop(backlit, view, PATCH), random)
    patch = standardize(degrade(grey, random, strength=0.7))
    if backlit:
        patch = patch - random.uniform(0, 1.2)
    # The product standardizes whole pictures, so a part of one has any contrast, and zeros lie around it.
    patch = patch * np.exp(random.uniform(-0.9, 0.4)) + random.normal(0, 0.4)
    along = (np.arange(PATCH, dtype=np.float32) + 0.5) / PATCH - 0.5
    x = along[None] * view.side
    y = along[:, None] * view.side
    cos = np.cos(view.angle)
    sin = np.sin(view.angle)
    height, width = scene.grey.shape
    inside_x = np.abs(view.x + x * cos - y * sin - width / 2) < width / 2
    inside_y = np.abs(view.y + x * sin + y * cos - height / 2) < height / 2
    return (patch * (inside_x & inside_y)).astype(np.float32)


def _targets(scene: Scene, view: Region, smallest: float) -> np.ndarray:
    """For each cell: face or not, whether that counts, the 13 shape values, and whether key points are known."""
    targets = np.zeros((16, CELLS, CELLS), np.float32)
    targets[1] = 1
    for face in scene.faces:
        if max(abs(face.region.x - view.x), abs(face.region.y - view.y)) > view.side:
            continue
        centre = (view.from_picture(np.array([face.region.x, face.region.y])) + 0.5) * PATCH
        side = face.region.side * PATCH / view.side
        offset = centre[:, None, None] - _GRID
        distance = np.abs(offset).max(0)
        targets[1, (distance < max(0.33 * side, 8)) & (targets[0] == 0)] = 0
        if face.ignore or not smallest <= side <= LARGEST or np.abs(centre - PATCH / 2).max() > PATCH / 2:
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
    """Draws batches of augmented patches, most of them around a face."""

    def __init__(self, scenes: list[Scene], phase: Phase) -> None:
        self._phase = phase
        self._faces = [(scene, face.region) for scene in scenes for face in scene.faces if not face.ignore]
        self._chances = sampling_shares([scene.manifest for scene, _ in self._faces], SHARES)
        self._backgrounds = [scene for scene in scenes if scene.manifest == SCENES]
        self._backgrounds += [scene for scene in scenes if not scene.faces] * 3

    def _around_face(self, face: Region, random: np.random.Generator) -> Region:
        """A view that holds the face, at a size that the detector should know."""
        largest = min(200 if random.random() < 0.1 else LARGEST, 2.2 * face.side)
        smallest = max(self._phase.smallest + 0.5, face.side / 6)
        if random.random() < self._phase.tiny_share:
            largest = 12
        wanted = np.exp(random.uniform(np.log(smallest), np.log(max(largest, smallest))))
        side = PATCH * max(face.side, 1.0) / wanted  # A few boxes in the manifest have no height.
        x, y = (face.x, face.y) + random.uniform(-0.33, 0.33, 2) * side
        return Region(x, y, side)

    def _example(self, scene: Scene, view: Region, face: Region, random: np.random.Generator) -> Example:
        """A patch and its targets. `face` is the part of the view that a backlight would darken."""
        if random.random() < 0.5:
            scene = scene.mirrored()
            view = replace(view, x=scene.grey.shape[1] - view.x)
            face = Face(face).mirrored(scene.grey.shape[1]).region
        if random.random() < self._phase.tilted_share:
            view = replace(view, angle=random.choice([-1, 1]) * np.radians(random.uniform(25, 72)))
        elif random.random() < 0.6:
            view = replace(view, angle=random.normal(0, 0.22))
        backlit = face if random.random() < self._phase.backlit_share else None
        return _patch(scene, view, backlit, random), _targets(scene, view, self._phase.smallest)

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        pairs = []
        for index in random.choice(len(self._faces), round(0.65 * size), p=self._chances):
            scene, face = self._faces[index]
            pairs.append(self._example(scene, self._around_face(face, random), face, random))
        for index in random.integers(len(self._backgrounds), size=size - len(pairs)):
            scene = self._backgrounds[index]
            y, x = random.uniform(0.1, 0.9, 2) * scene.grey.shape
            view = Region(x, y, PATCH * np.exp(random.uniform(-0.5, 1.2)))
            # A backlit background gets a figure's outline too, so that the outline alone is not taken for a face.
            pairs.append(self._example(scene, view, view.scaled(random.uniform(0.15, 0.6)), random))
        patches, targets = zip(*pairs, strict=True)
        return torch.from_numpy(np.stack(patches)), torch.from_numpy(np.stack(targets))


def _loss(model: Detector, patches: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    score, shape = model(patches)
    face = targets[:, :1]
    counts = targets[:, 1:2]
    has_points = targets[:, 15:]
    # A face weighs the same whether it covers one cell or many.
    weight = face * torch.exp(-1.5 * targets[:, 4:5].clamp(min=-0.3))
    focus = (score.sigmoid() - face).abs()
    found = functional.binary_cross_entropy_with_logits(score, face, reduction="none") * focus
    error = functional.smooth_l1_loss(shape, targets[:, 2:15], reduction="none", beta=0.05)
    placed = 0.4 * error[:, :2].sum(1, True) + error[:, 2:3] + 0.4 * has_points * error[:, 3:].sum(1, True)
    return (found * (2 * weight + counts - face) + placed * weight).sum() / weight.sum().clamp(min=1)


def _train_phase(space: Workspace, model: Detector, phase: Phase) -> None:
    scenes = load_scenes(space, "train") + (load_animals(space, "train") if phase.animals else [])
    patches = _Patches(scenes, phase)
    valid = _Patches(load_scenes(space, "valid"), phase).batch(np.random.default_rng(0), 256)

    @torch.no_grad()
    def validate() -> str:
        return f"loss {_loss(model, *valid):.3f}"

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, *patches.batch(random, 48))

    fit(space, phase.name, model, loss, validate, steps=phase.steps, rate=phase.rate)


def train(space: Workspace) -> Detector:
    torch.manual_seed(space.seed)
    model = Detector()
    for phase in (BASE, TUNING):
        _train_phase(space, model, phase)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    scenes = [scene for scene in load_scenes(space, "train") if scene.manifest != CROPS]
    return np.stack([pyramid(scenes[i].grey)[0] for i in random.integers(len(scenes), size=96)])
