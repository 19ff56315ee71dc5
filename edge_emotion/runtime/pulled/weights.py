"""Read a published model's weights with numpy alone."""

import json
from pathlib import Path
from typing import Any

import numpy as np

_STORED = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8"}


def read_tensors(file: Path) -> dict[str, np.ndarray]:
    """Every tensor as float32. The file's checksum must have been verified."""
    with file.open("rb") as opened:
        size = int.from_bytes(opened.read(8), "little")
        header = json.loads(opened.read(size))
        tensors = {}
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, stop = entry["data_offsets"]
            opened.seek(8 + size + start)
            values = np.frombuffer(opened.read(stop - start), _STORED[entry["dtype"]]).reshape(entry["shape"])
            halved = entry["dtype"] == "BF16"  # The upper half of a float32.
            tensors[name] = (values.astype(np.uint32) << 16).view(np.float32) if halved else values.astype(np.float32)
    return tensors


class Weights:
    """Moves named tensors into the layers of a CTranslate2 model."""

    def __init__(self, tensors: dict[str, np.ndarray]) -> None:
        self.take = tensors.pop

    def fill(self, layer: Any, *names: str) -> None:
        """Several projections become one. That of the keys has no bias."""
        weights = [self.take(f"{name}.weight") for name in names]
        biases = [self.take(f"{name}.bias", np.zeros(len(weights[0]), np.float32)) for name in names]
        layer.weight = np.concatenate(weights)
        layer.bias = np.concatenate(biases)

    def fill_norm(self, norm: Any, name: str) -> None:
        norm.gamma = self.take(f"{name}.weight")
        norm.beta = self.take(f"{name}.bias")
