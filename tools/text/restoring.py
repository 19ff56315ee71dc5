"""A bundle's INT8 text model as a float one, to train on from. Its float weights are too large to keep."""

import re
from pathlib import Path

import numpy as np
import onnx
import torch

from edge_emotion.runtime.bundle import Bundle
from tools.text.network import Text

_LINEAR = re.compile(r"/(?:head/)?(layers\.\d+/\w+|head\.\d|embed|service)/")


def _float_weights(graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    weights = dict(stored)
    for node in graph.node:
        if node.op_type == "MatMulInteger" and (layer := _LINEAR.match(node.name)):
            name = node.input[1].removesuffix("_quantized")
            levels = stored[node.input[1]].astype(np.float32) - stored[f"{name}_zero_point"]
            weights[f"{layer[1].replace('/', '.')}.weight"] = (levels * stored[f"{name}_scale"]).T
    for table in ("pieces", "places"):  # A table may be stored as floats.
        packed = f"{table}.levels" in stored
        weights[f"{table}.weight"] = stored[f"{table}.levels"] * stored[f"{table}.scales"] if packed else stored[table]
    # The exporter folded the two parts into the first and their difference, and named them after their operators.
    first, difference = (next(stored[x] for x in stored if x.startswith(f"onnx::{op}_")) for op in ("Add", "Mul"))
    weights["parts"] = np.stack([first, first + difference])
    return weights


def restore(folder: Path) -> tuple[Text, list[str]]:
    """The model and its vocabulary. Outputs that the stored model lacks start afresh."""
    bundle = Bundle(str(folder)).for_text()
    files = bundle.manifest["models"]["text"]["files"]
    weights = _float_weights(onnx.load_from_string(bundle.verified(files["onnx"])).graph)
    vocabulary = bundle.verified(files["vocabulary"]).decode().splitlines()
    layers = sum(name.endswith("qkv.weight") for name in weights)
    model = Text(len(vocabulary), layers, len(weights["layers.0.widen.bias"]))
    state = model.state_dict()
    state["head.2.bias"].fill_(-3)
    for name, value in state.items():
        if name in weights or not name.startswith(("embed.", "service.")):
            value[: len(weights[name])] = torch.tensor(weights[name])
    return model.eval(), vocabulary
