"""A trained network to float ONNX, to static INT8 ONNX and a GPU's file, and into a bundle."""

import hashlib
import json
import logging
import re
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from safetensors.torch import load_file, save
from torch import nn

from edge_emotion.events import LABELS
from edge_emotion.runtime.backends.onnx_runtime import OnnxRuntime
from edge_emotion.runtime.bundle import FORMAT, MANIFEST, ModelSpec
from edge_emotion.runtime.known import known_answer

OPSET = 13
"""The first with per-channel quantization, and old enough for JetPack's TensorRT."""
logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())


def save_weights(model: nn.Module, file: Path) -> None:
    """Keep the float weights, at half precision. Every export, to any runtime, starts from this file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    floats = {name: value for name, value in model.state_dict().items() if value.is_floating_point()}
    weights = {name: value.cpu().half().contiguous() for name, value in floats.items()}
    assert all(value.isfinite().all() for value in weights.values()), "a weight does not fit in half precision"
    partial = file.with_suffix(".partial")  # A killed build must not leave half a file to resume from.
    partial.write_bytes(save(weights))
    partial.replace(file)


def load_weights(model: nn.Module, file: Path) -> nn.Module:
    model.load_state_dict(load_file(file))
    return model.eval()


def _outputs(spec: ModelSpec) -> list[str]:
    return [*spec.outputs, *spec.optional_outputs]


def export_float(model: nn.Module, spec: ModelSpec, example: np.ndarray, file: Path) -> None:
    """Fixed shapes and a batch of one, which every runtime takes."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        # The newer exporter cannot write an opset this old.
        names = {"input_names": ["input"], "output_names": _outputs(spec)}
        torch.onnx.export(model, (torch.from_numpy(example[None]),), file, opset_version=OPSET, dynamo=False, **names)  # type: ignore[arg-type]


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, examples: np.ndarray) -> None:
        self._examples = iter(examples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        example = next(self._examples, None)
        return None if example is None else {"input": example[None]}


def quantize(float_file: Path, examples: np.ndarray, file: Path) -> None:
    """Static INT8: the ranges of the activations are measured once, on the examples."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / file.name
        quantization.quantize_static(
            float_file,
            draft,
            _Examples(examples),
            quant_format=quantization.QuantFormat.QDQ,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            per_channel=True,
            # With 7-bit weights, the 8-bit products cannot saturate on x86 without VNNI.
            reduce_range=True,
        )
        file.write_bytes(onnx.load(draft).SerializeToString())


def is_large_product(shape: Sequence[int]) -> bool:
    """Whether a matrix is worth storing in 8 bits. A head is not, and is better left exact."""
    return len(shape) == 2 and min(shape) >= 128


def is_large_table(shape: Sequence[int]) -> bool:
    """Whether a matrix that must stay exact, such as the positions, is worth storing in 16 bits."""
    return len(shape) == 2 and min(shape) >= 64


def quantize_products(float_file: Path, file: Path) -> None:
    """For a transformer, whose activations have outliers that no fixed range holds: each is rounded as it comes."""
    model = onnx.load(float_file)
    large = {each.name for each in model.graph.initializer if is_large_product(each.dims)}
    products = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in large]
    quantization.quantize_dynamic(model, file, nodes_to_quantize=products, per_channel=True, reduce_range=True)
    _halve_tables(file)


def _halve_tables(file: Path) -> None:
    """Store the large matrices that are still float at half precision, which is all that the kept weights have."""
    model = onnx.load(file)
    for stored in model.graph.initializer:
        if stored.data_type == onnx.TensorProto.FLOAT and is_large_table(stored.dims):
            name = stored.name
            stored.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(stored).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT))
    file.write_bytes(model.SerializeToString())


def export_for_gpu(float_file: Path, file: Path) -> None:
    """A float model whose kernels are stored in 8 bits. onnxruntime folds them back before a GPU sees them."""
    model, unpack = onnx.load(float_file), []
    for stored in [each for each in model.graph.initializer if len(each.dims) == 4 or is_large_product(each.dims)]:
        name, kernel = stored.name, numpy_helper.to_array(stored)
        inputs = (1, 2, 3) if kernel.ndim == 4 else 0
        scale = np.abs(kernel).max(inputs, keepdims=True) / 127 + np.float32(1e-12)
        stored.CopyFrom(numpy_helper.from_array(np.rint(kernel / scale).astype(np.int8), f"{name}.packed"))
        model.graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        unpack.append(onnx.helper.make_node("Cast", [stored.name], [f"{name}.levels"], to=onnx.TensorProto.FLOAT))
        unpack.append(onnx.helper.make_node("Mul", [f"{name}.levels", f"{name}.scale"], [name]))
    for node in reversed(unpack):
        model.graph.node.insert(0, node)
    file.write_bytes(onnx.shape_inference.infer_shapes(model).SerializeToString())


def read_manifest(folder: Path) -> dict[str, Any]:
    file = folder / MANIFEST
    return json.loads(file.read_text()) if file.exists() else {"format": FORMAT, "labels": list(LABELS), "models": {}}


def write_entry(folder: Path, name: str, **values: Any) -> None:
    """Set some fields of one model in a bundle's manifest."""
    manifest = read_manifest(folder)
    manifest["models"].setdefault(name, {}).update(values)
    manifest["models"] = dict(sorted(manifest["models"].items()))
    lists_on_one_line = re.sub(r"\[[^][{]*\]", lambda found: " ".join(found[0].split()), json.dumps(manifest, indent=1))
    (folder / MANIFEST).write_text(lists_on_one_line + "\n")


def register(files: dict[str, Path], spec: ModelSpec, example: np.ndarray, calibration: dict[str, Any]) -> None:
    shape, run = [1, *example.shape], OnnxRuntime().load(files["onnx"].read_bytes(), _outputs(spec), 1)
    write_entry(
        files["onnx"].parent,
        spec.name,
        files={
            kind: {"path": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
            for kind, file in files.items()
        },
        input_shape=shape,
        outputs=_outputs(spec),
        preprocessing=dict(spec.preprocessing),
        calibration=calibration,
        known_answer=known_answer(run, shape),
    )
