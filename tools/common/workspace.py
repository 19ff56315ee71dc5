"""Where a recipe reads its manifests and keeps its caches and checkpoints."""

import csv
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

T = TypeVar("T")
Row = dict[str, str]


@dataclass(frozen=True)
class Workspace:
    data: Path
    """The folder with the manifests."""
    work: Path = Path("build/models")
    """Caches and checkpoints. A step whose result is here is not run again."""
    seed: int = 0
    effort: float = 1.0
    """A factor on every recipe's number of training steps and of made-up examples."""
    leave_out: str = ""
    """A voice corpus to keep out of training and calibration, so that it can stand for a new site."""
    start: Path | None = None
    """A folder of float weights. The gate, the expression model and the voice model are tuned from these."""

    @property
    def device(self) -> str:
        """Where the gate, the voice model and the text models train. Only the processor has been run."""
        import torch

        return "cuda" if torch.cuda.is_available() else "cpu"

    @property
    def float_bundle(self) -> Path:
        """The models before quantization, as a bundle that the product can run."""
        return self.work / "float"

    def scaled(self, count: int) -> int:
        """A recipe's number of steps or examples, at this effort."""
        return max(round(count * self.effort), 2)

    def sized(self, size: int) -> int:
        """The size of a batch or of a set of examples: as given on a GPU, and a tenth of that on a processor."""
        return size if self.device == "cuda" else max(size // 10, 1)

    def rows(self, manifest: str, split: str | None = None) -> list[Row]:
        """The rows of a manifest, with `path` made absolute."""
        file = self.data / manifest
        with file.open(newline="", encoding="utf-8-sig") as lines:
            rows = [row for row in csv.DictReader(lines) if split is None or row["split"] == split]
        return [{**row, "path": str(file.parent / row["path"])} for row in rows if self._wanted(row)]

    def _wanted(self, row: Row) -> bool:
        return not self.leave_out or row.get("corpus") != self.leave_out

    def cached(self, name: str, compute: Callable[[], T]) -> T:
        """Compute something once and keep it."""
        if (self.work / name).exists():
            return self.load(name)
        result = compute()
        self.save(name, result)
        return result

    def load(self, name: str) -> Any:
        with (self.work / name).open("rb") as file:
            return pickle.load(file)

    def save(self, name: str, value: object) -> None:
        """Write whole or not at all, so that a killed run can always resume."""
        self.work.mkdir(parents=True, exist_ok=True)
        partial = self.work / f"{name}.partial"
        with partial.open("wb") as file:
            pickle.dump(value, file)
        partial.replace(self.work / name)


def read_grey(path: str) -> np.ndarray:
    picture = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise FileNotFoundError(f"{path} is in a manifest but cannot be read as a picture")
    return picture
