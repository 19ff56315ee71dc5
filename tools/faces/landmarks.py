"""The key-point model. On a crop it says whether a face is there, where its points are, and how open its mouth is."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.face.detector import decode_candidates
from edge_emotion.perception.face.preprocess import (
    LANDMARKS_MARGIN,
    LANDMARKS_SIDE,
    MOUTH_SCALE,
    Region,
    crop,
    pyramid,
    standardize,
)
from tools.common.layers import Residual, conv
from tools.common.pictures import degrade, jitter, occlude
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.faces import detector
from tools.faces.scenes import Scene, load_scenes, sampling_shares

SHARES = {"scenes/images.csv": 0.62, "faces/portraits.csv": 0.1, "faces/ferplus.csv": 0.28}


class Landmarks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(conv(1, 16, 2, kernel=5), conv(16, 32, 2), Residual(32), conv(32, 64, 2), conv(64, 64), conv(64, 64, 2)),
            *(nn.Conv2d(64, 96, 4, bias=False), nn.BatchNorm2d(96), nn.ReLU()),
        )
        self.presence, self.points, self.mouth = nn.Conv2d(96, 1, 1), nn.Conv2d(96, 10, 1), nn.Conv2d(96, 1, 1)
        for head in (self.points, self.mouth):
            nn.init.zeros_(head.weight)

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        features = self.body(crops)
        return self.presence(features), self.points(features), self.mouth(features)


def _clear_of_faces(scene: Scene, region: Region) -> bool:
    def apart(face: Region) -> bool:
        distance = np.hypot(face.x - region.x, face.y - region.y)
        return bool(distance > 0.7 * max(face.side, region.side) or not 0.35 < face.side / region.side < 2.5)

    return all(apart(face.region) for face in scene.faces)


@torch.no_grad()
def _false_alarms(space: Workspace, scenes: list[Scene]) -> list[tuple[int, Region]]:
    """What the detector nearly takes for a face is what this model must learn to turn down."""
    model, alarms = detector.train(space), []
    for index, scene in enumerate(scenes):
        if scene.manifest.startswith("scenes"):
            canvas, placements = pyramid(scene.grey)
            score, shape = (output.numpy() for output in model(torch.from_numpy(canvas[None])))
            found = decode_candidates(score, shape, placements, scene.grey.shape, threshold=0.06)
            alarms += [(index, region) for region, _ in found if _clear_of_faces(scene, region)][:8]
    return alarms


class _Crops:
    def __init__(self, scenes: list[Scene], alarms: list[tuple[int, Region]]) -> None:
        self._scenes, self._alarms = scenes, alarms
        self._faces = [
            (scene, index)
            for scene in scenes
            for index, face in enumerate(scene.faces)
            if not face.ignore and face.points is not None and face.region.side >= 20
        ]
        self._chances = sampling_shares([scene.manifest for scene, _ in self._faces], SHARES)
        self._backgrounds = [scene for scene in scenes if scene.manifest.startswith("scenes")]

    def _face(self, chosen: int, random: np.random.Generator) -> tuple[np.ndarray, list[float]]:
        scene, index = self._faces[chosen]
        scene = scene.mirrored() if random.random() < 0.5 else scene
        face, spread = scene.faces[index], random.choice([0.4, 1.0, 1.6])
        view = jitter(face.region, random, 0.08 * spread, 0.11 * spread, 0.15 * spread).scaled(LANDMARKS_MARGIN)
        grey = degrade(crop(scene.grey, view, LANDMARKS_SIDE), random)
        if random.random() < 0.15:
            occlude(grey, random, 0.4)
        assert face.points is not None
        # YuNet's points, all we have for profiles and small faces, are rougher than the mesh's.
        trust = [0.4, 0.0] if face.mouth is None else [1.0, 1.0]
        return grey, [1, *trust, (face.mouth or 0) * MOUTH_SCALE, *view.from_picture(face.points).ravel()]

    def _other(self, random: np.random.Generator) -> tuple[np.ndarray, list[float]]:
        while True:
            if self._alarms and random.random() < 0.65:
                index, region = self._alarms[random.integers(len(self._alarms))]
                scene, region = self._scenes[index], jitter(region, random, 0.08, 0.12, 0.2)
            else:
                scene = self._backgrounds[random.integers(len(self._backgrounds))]
                y, x = random.random(2) * scene.grey.shape
                region = Region(x, y, np.exp(random.uniform(2.8, 5)), random.normal(0, 0.3))
            if _clear_of_faces(scene, region):
                grey = degrade(crop(scene.grey, region.scaled(LANDMARKS_MARGIN), LANDMARKS_SIDE), random)
                if random.random() < 0.15:
                    occlude(grey, random, 0.9)
                return (np.fliplr(grey).copy() if random.random() < 0.5 else grey), [0.0] * 14

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Crops, and for each: face or not, trust in the points and in the mouth, the mouth, the points."""
        chosen = random.choice(len(self._faces), round(0.7 * size), p=self._chances)
        pairs = [self._face(index, random) for index in chosen]
        pairs += [self._other(random) for _ in range(size - len(pairs))]
        inputs = np.stack([standardize(grey) for grey, _ in pairs])
        return torch.from_numpy(inputs), torch.tensor([targets for _, targets in pairs], dtype=torch.float32)


def _errors(model: Landmarks, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    presence, points, mouth = (output.flatten(1) for output in model(inputs))
    face, trust_points, trust_mouth = targets[:, :3].T
    found = functional.binary_cross_entropy_with_logits(presence[:, 0], face)
    placed = ((points - targets[:, 4:]).abs().mean(1) * trust_points).sum() / trust_points.sum()
    opened = ((mouth[:, 0] - targets[:, 3]).abs() * trust_mouth).sum() / trust_mouth.sum()
    return torch.stack([found, placed, opened])


def train(space: Workspace) -> Landmarks:
    scenes = load_scenes(space, "train")
    crops = _Crops(scenes, space.cached("landmarks.alarms", lambda: _false_alarms(space, scenes)))
    valid = _Crops(load_scenes(space, "valid"), []).batch(np.random.default_rng(0), 768)
    torch.manual_seed(space.seed)
    model = Landmarks()

    @torch.no_grad()
    def validate() -> str:
        return "presence loss {:.3f}, point error {:.4f}, mouth error {:.4f}".format(*_errors(model, *valid))

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _errors(model, *crops.batch(random, 96)) @ torch.tensor([1.0, 20.0, 3.0])

    fit(space, "landmarks", model, loss, validate, steps=6000, rate=3e-3)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return _Crops(load_scenes(space, "train"), []).batch(random, 512)[0].numpy()
