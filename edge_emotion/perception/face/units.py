"""Measure the action units of an aligned face, with a small network of its own that knows nothing of emotions."""

import numpy as np

from edge_emotion.evidence import UNITS, Evidence
from edge_emotion.perception.face.preprocess import EXPRESSION_SIDE, Region, crop, resize, standardize
from edge_emotion.runtime.bundle import Bundle, ModelSpec
from edge_emotion.runtime.fallback import announce_fallback

SPEC = ModelSpec(
    "units",
    outputs=("units",),
    preprocessing={"method": "grey-face/1", "side": EXPRESSION_SIDE, "margin": 1.0, "units": list(UNITS)},
    calibration=(),
)
MIN_QUALITY = 0.3
"""On a face that is seen less well, nothing is measured."""


class UnitsReader:
    """Measures the strength of each of `UNITS` on a face."""

    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        """A bundle from before there was this model uses the shipped one."""
        if SPEC.name not in bundle.manifest["models"]:
            announce_fallback(SPEC.name, bundle.folder, bundle.manifest)
            bundle = Bundle(None, bundle.backend.name, threads)
        self._model = bundle.model(SPEC)

    def measure(self, grey: np.ndarray, region: Region | None, seen: Evidence) -> np.ndarray | None:
        """With no region, the picture is a face crop already. `seen` is used for its quality alone."""
        if seen.quality < MIN_QUALITY:
            return None
        aligned = crop(grey, region, EXPRESSION_SIDE) if region else resize(grey, EXPRESSION_SIDE, EXPRESSION_SIDE)
        return self._model(standardize(aligned))[0].ravel()
