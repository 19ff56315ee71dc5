"""Face crops with soft labels, and their augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from edge_emotion.events import LABELS
from edge_emotion.perception.face.preprocess import EXPRESSION_SIDE, Region, crop, resize, standardize
from tools.common.pictures import degrade, jitter, occlude
from tools.common.workspace import Row, Workspace, read_grey

MANIFEST = "faces/ferplus.csv"


@dataclass
class Crops:
    pictures: list[np.ndarray]
    """Grey squares. One that is larger than the model's input has a margin around the face."""
    targets: np.ndarray
    """A share for each label. A row adds up to less than 1 where voters chose none of the seven."""
    labels: np.ndarray
    """The index of the agreed label, or -1."""

    def inputs(self) -> np.ndarray:
        return np.stack([standardize(crop(each, _face(each), EXPRESSION_SIDE)) for each in self.pictures])

    def chosen(self, indices: np.ndarray) -> "Crops":
        return Crops([self.pictures[index] for index in indices], self.targets[indices], self.labels[indices])

    def labelled(self) -> "Crops":
        return self.chosen(np.flatnonzero(self.labels >= 0))

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Augmented inputs and their targets; rare expressions are drawn more often."""
        rarity = self.targets @ ((self.targets.mean(0) + 1e-6) ** -0.35)
        chosen = random.choice(len(rarity), size, p=rarity / rarity.sum())
        inputs = np.stack([_augment(self.pictures[i], random) for i in chosen])
        targets = self.targets[chosen]
        return torch.from_numpy(inputs), torch.from_numpy(targets / targets.sum(1, keepdims=True))


def _face(picture: np.ndarray) -> Region:
    return Region(len(picture) / 2, len(picture) / 2, EXPRESSION_SIDE)


def _reshaped(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The same expression on a face of another build, as there are few actors to learn from."""
    side = len(picture)
    along = np.arange(side, dtype=np.float32)
    across, down = (resize(random.normal(0, 1.6, (4, 4)).astype(np.float32), side, side) for _ in range(2))
    return cv2.remap(picture, along + across, along[:, None] + down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _augment(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    region = jitter(_face(picture), random, shift=0.04, zoom=0.07, tilt=0.11)
    if len(picture) > EXPRESSION_SIDE:
        picture = _reshaped(picture, random)
    grey = degrade(crop(picture, region, EXPRESSION_SIDE), random, strength=0.7)
    if random.random() < 0.2:
        occlude(grey, random, 0.4)
    return standardize(np.ascontiguousarray(grey[:, ::-1]) if random.random() < 0.5 else grey)


def _shares(row: Row) -> list[float]:
    """The share of the votes for each label; a manifest without votes gives its label all of them."""
    total = sum(int(count) for column, count in row.items() if column.startswith("votes_"))
    return [int(row[f"votes_{label}"]) / total if total else float(row["label"] == label) for label in LABELS]


def voted_crops(space: Workspace, split: str) -> Crops:
    """The crops of a split, less those that got under half of their votes for our seven labels."""

    def read() -> Crops:
        rows = [row for row in space.rows(MANIFEST, split) if sum(_shares(row)) >= 0.5]
        return Crops(
            [resize(read_grey(row["path"]), EXPRESSION_SIDE, EXPRESSION_SIDE) for row in rows],
            np.array([_shares(row) for row in rows], np.float32),
            np.array([LABELS.index(row["label"]) if row["label"] else -1 for row in rows]),
        )

    return space.cached(f"expression-{split}.crops", read)
