"""Each model's recipe: its network, how it is trained, and what its quantization and calibration start from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from edge_emotion.labels import LABELS
from edge_emotion.perception import specs
from edge_emotion.runtime.bundle import ModelSpec
from tools.common import export
from tools.common.workspace import Workspace
from tools.expression import student as expression
from tools.faces import detector, landmarks
from tools.voice import student as voice

_UNCALIBRATED = {"temperature": 1.0, "bias": [0.0] * len(LABELS)}


@dataclass(frozen=True)
class Recipe:
    spec: ModelSpec
    network: Callable[[], nn.Module]
    train: Callable[[Workspace], nn.Module]
    examples: Callable[[Workspace, np.random.Generator], np.ndarray]
    calibration: dict[str, Any]
    """Thresholds, chosen on `valid`. The build then fits any temperature and bias."""

    def weights(self, bundle: Path) -> Path:
        return bundle / "float" / f"{self.spec.name}.safetensors"

    def export(self, space: Workspace, bundle: Path) -> None:
        """From the kept weights, write the INT8 model into the bundle, and its float twin into the work folder."""
        name, model = self.spec.name, export.load_weights(self.network(), self.weights(bundle))
        examples = space.cached(f"{name}.examples", lambda: self.examples(space, np.random.default_rng(space.seed)))
        float_file, int8_file = space.float_bundle / f"{name}.onnx", bundle / f"{name}.int8.onnx"
        export.export_float(model, self.spec, examples[0], float_file)
        export.quantize(float_file, examples, int8_file)
        for file in (float_file, int8_file):
            export.register(file, self.spec, examples[0], self.calibration)


RECIPES = {
    recipe.spec.name: recipe
    for recipe in (
        Recipe(specs.DETECTOR, detector.Detector, detector.train, detector.examples, {"threshold": 0.4}),
        Recipe(specs.LANDMARKS, landmarks.Landmarks, landmarks.train, landmarks.examples, {"accept": 0.9, "keep": 0.5}),
        Recipe(specs.EXPRESSION, expression.Expression, expression.train, expression.examples, _UNCALIBRATED),
        Recipe(specs.VOICE, voice.Voice, voice.train, voice.examples, {**_UNCALIBRATED, "speech_threshold": 0.7}),
    )
}
