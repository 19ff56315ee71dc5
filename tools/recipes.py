"""Each model's recipe: its network, how it is trained, and what its quantization and calibration start from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from edge_emotion.events import LABELS
from edge_emotion.perception import specs
from edge_emotion.perception.face.units import SPEC as UNITS_SPEC
from edge_emotion.runtime.bundle import ModelSpec, shipped_folder
from tools.common import export
from tools.common.folding import fold_first_layer
from tools.common.tflite import export_tflite
from tools.common.tflite_literal import export_literal_tflite
from tools.common.workspace import Workspace
from tools.expression import student as expression
from tools.faces import detector, landmarks
from tools.fusion import student as fusion
from tools.units import student as units
from tools.voice import gate, heads
from tools.voice.network import Voice

SHIPPED_WEIGHTS = Path(__file__).with_name("weights")
_UNCALIBRATED = {"temperature": 1.0, "bias": [0.0] * len(LABELS)}
_GATE_CALIBRATION = {"speech_threshold": 0.5, "sure_threshold": 0.85, "vocal_threshold": 0.7}
_VOICE_CALIBRATION = {**_UNCALIBRATED, "speech_threshold": 0.2, "vocal_threshold": 0.9, "laugh_threshold": 0.5}


@dataclass(frozen=True)
class Recipe:
    spec: ModelSpec
    network: Callable[[], nn.Module]
    train: Callable[[Workspace], nn.Module]
    examples: Callable[[Workspace, np.random.Generator], np.ndarray]
    calibration: dict[str, Any]
    """Thresholds, chosen on `valid`. The build then fits any temperature and bias."""
    is_transformer: bool = False
    """It is quantized as it runs, where a convolutional network is quantized once and for all."""

    def weights(self, bundle: Path) -> Path:
        """The shipped bundle's are kept with the recipes, as they do not ship. Another bundle keeps its own."""
        folder = SHIPPED_WEIGHTS if bundle.resolve() == shipped_folder().resolve() else bundle / "float"
        return folder / f"{self.spec.name}.safetensors"

    def export(self, space: Workspace, bundle: Path) -> None:
        """From the kept weights, write each runtime's file into the bundle, and a float twin into the work folder."""
        name = self.spec.name
        model = export.load_weights(self.network(), self.weights(bundle))
        examples = space.cached(f"{name}.examples", lambda: self.examples(space, np.random.default_rng(space.seed)))
        endings = {"onnx": "int8.onnx", "tflite": "int8.tflite", "gpu": "gpu.onnx"}
        files = {kind: bundle / f"{name}.{ending}" for kind, ending in endings.items()}
        float_file = space.float_bundle / f"{name}.onnx"
        export.export_float(model, self.spec, examples[0], float_file)
        if self.is_transformer:
            export.quantize_products(float_file, files["onnx"])
            export_literal_tflite(float_file, files["tflite"])
        else:
            export.quantize(float_file, examples, files["onnx"])
            export_tflite(files["onnx"], files["tflite"])
            fold_first_layer(files["onnx"])
        export.export_for_gpu(float_file, files["gpu"])
        for each in (files, {"onnx": float_file}):
            export.register(each, self.spec, examples[0], self.calibration)


RECIPES = {
    recipe.spec.name: recipe
    for recipe in (
        Recipe(specs.DETECTOR, detector.Detector, detector.train, detector.examples, {"threshold": 0.4}),
        Recipe(
            specs.LANDMARKS, landmarks.Landmarks, landmarks.train, landmarks.examples, {"accept": 0.98, "keep": 0.5}
        ),
        Recipe(specs.EXPRESSION, expression.Expression, expression.train, expression.examples, _UNCALIBRATED),
        Recipe(specs.GATE, gate.Gate, gate.train, gate.examples, _GATE_CALIBRATION),
        Recipe(specs.VOICE, Voice, heads.train, heads.examples, _VOICE_CALIBRATION, is_transformer=True),
        Recipe(specs.FUSION, fusion.Fusion, fusion.train, fusion.examples, {}),
        Recipe(UNITS_SPEC, units.Units, units.train, units.examples, {}),
    )
}
