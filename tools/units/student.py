"""The action-unit head: a tiny network that learns the mesh's measurements from the aligned face."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.evidence import UNITS
from edge_emotion.perception.face.preprocess import EXPRESSION_SIDE, Region, crop, face_region, standardize
from edge_emotion.tracking.movement import SHOWN
from tools.common.layers import Residual, conv
from tools.common.pictures import degrade, jitter
from tools.common.training import fit, predict
from tools.common.workspace import Workspace, read_grey
from tools.faces.label import MESH_POINTS
from tools.units.data import meshed_faces
from tools.units.label import CROPS

LOWEST, HIGHEST = -1.5, 3.5
"""Beyond these a strength says no more, and is often the mesh's mistake."""
BROWS_LOWERED = list(UNITS).index("AU04")


class Units(nn.Module):
    def __init__(self, outputs: int = len(UNITS)) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(conv(1, 16, 2, kernel=5), conv(16, 32, 2), Residual(32), conv(32, 48, 2), conv(48, 48, 2)),
            *(nn.Conv2d(48, 80, 3, bias=False), nn.BatchNorm2d(80), nn.ReLU()),
        )
        self.head = nn.Conv2d(80, outputs, 1)

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return self.head(self.body(crops))


class _Crops:
    def __init__(self, space: Workspace, split: str) -> None:
        faces = meshed_faces(space, split)
        self.names = list(faces.units)
        self.targets = np.stack(list(faces.units.values()), 1).clip(LOWEST, HIGHEST).astype(np.float32)
        self._faces = []
        for row, mesh in zip(faces.rows, faces.meshes, strict=True):
            grey = read_grey(row["path"])
            framed = face_region(np.array([mesh[group, :2].mean(0) for group in MESH_POINTS]))
            whole = Region(len(grey) / 2, len(grey) / 2, len(grey))
            self._faces.append((grey, [framed, whole] if row["manifest"] == CROPS else [framed]))

    def inputs(self) -> np.ndarray:
        return np.stack([standardize(crop(grey, regions[-1], EXPRESSION_SIDE)) for grey, regions in self._faces])

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        chosen, inputs = random.integers(len(self._faces), size=size), []
        for grey, regions in (self._faces[index] for index in chosen):
            region = jitter(regions[random.integers(len(regions))], random, shift=0.025, zoom=0.05, tilt=0.07)
            cut = degrade(crop(grey, region, EXPRESSION_SIDE), random, strength=0.5)
            inputs.append(standardize(np.ascontiguousarray(cut[:, ::-1]) if random.random() < 0.5 else cut))
        return torch.from_numpy(np.stack(inputs)), torch.from_numpy(self.targets[chosen])


def train(space: Workspace) -> Units:
    """It learns all of MERR's units, and keeps the outputs of those that are shipped."""
    crops, valid = _Crops(space, "train"), _Crops(space, "valid")
    torch.manual_seed(space.seed)
    model, valid_inputs = Units(len(crops.names)), valid.inputs()

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = crops.batch(random, 96)
        return functional.smooth_l1_loss(model(inputs).flatten(1), targets, beta=0.5)

    def validate() -> str:
        pairs = zip(valid.names, predict(model, valid_inputs)[..., 0, 0].T, valid.targets.T, strict=True)
        return ", ".join(f"{name} r {np.corrcoef(ours, mesh)[0, 1]:.2f}" for name, ours, mesh in pairs)

    fit(space, "units", model, loss, validate, steps=5000, rate=5e-3, decay=0.15)
    kept, shipped = [crops.names.index(name) for name in UNITS], Units()
    weights = model.state_dict()
    shipped.load_state_dict({key: each[kept] if key.startswith("head") else each for key, each in weights.items()})
    _tune_brows(space, shipped, crops, valid)
    return shipped


def _tune_brows(space: Workspace, model: Units, crops: _Crops, valid: _Crops) -> None:
    """Go on with more weight on lowered brows, and on which side of a clear movement they lie."""
    kept = [crops.names.index(name) for name in UNITS]
    valid_inputs = valid.inputs()

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = crops.batch(random, 96)
        targets = targets[:, kept]
        outputs = model(inputs).flatten(1).float()
        ours = outputs[:, BROWS_LOWERED]
        mesh = targets[:, BROWS_LOWERED]
        # The verdict is soft, since the mesh often changes its own on the mirrored picture.
        verdict = torch.sigmoid(4 * (mesh - SHOWN))
        return (
            functional.smooth_l1_loss(outputs, targets, beta=0.5)
            + 0.3 * functional.smooth_l1_loss(ours, mesh, beta=0.5)
            + 0.6 * functional.binary_cross_entropy_with_logits(3 * (ours - SHOWN), verdict)
        )

    def validate() -> str:
        ours = predict(model, valid_inputs)[:, BROWS_LOWERED, 0, 0]
        return f"AU04 r {np.corrcoef(ours, valid.targets[:, kept[BROWS_LOWERED]])[0, 1]:.2f}"

    fit(space, "units-brows", model, loss, validate, steps=2500, rate=1.5e-3, decay=0.15)


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    return _Crops(space, "train").batch(random, 512)[0].numpy()
