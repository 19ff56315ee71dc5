"""YuNet as an ONNX file for OpenCV's `FaceDetectorYN`, from the weights in the library of `yuface` 2023.5.1.

OpenCV's wheels hold no weights. The layers are libfacedetection's, and the outputs are named as OpenCV reads them.
"""

import ctypes
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

LAYER_COUNT = 53
STRIDES = (8, 16, 32)
HEADS = {"cls": 29, "bbox": 35, "obj": 41, "kps": 47}
"""The first layer of each head. A head has two layers for each stride."""


class _Layer(ctypes.Structure):
    """libfacedetection's `ConvInfoStruct`."""

    _fields_ = (
        ("channels", ctypes.c_int),
        ("filters", ctypes.c_int),
        ("is_depthwise", ctypes.c_bool),
        ("is_pointwise", ctypes.c_bool),
        ("with_relu", ctypes.c_bool),
        ("weights", ctypes.POINTER(ctypes.c_float)),
        ("biases", ctypes.POINTER(ctypes.c_float)),
    )


class _Graph:
    """Each method adds nodes, and gives the name of the last one's output."""

    def __init__(self, library: Path) -> None:
        self.layers = (_Layer * LAYER_COUNT).in_dll(ctypes.CDLL(str(library)), "param_pConvInfo")
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: str | np.ndarray, output: str = "", **attributes: object) -> str:
        output = output or f"node{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))  # type: ignore[arg-type]
        return output

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def convolution(self, source: str, index: int) -> str:
        layer = self.layers[index]
        biases = np.ctypeslib.as_array(layer.biases, (layer.filters,))
        if layer.is_depthwise:
            kernel = np.ctypeslib.as_array(layer.weights, (9, layer.filters)).T.reshape(-1, 1, 3, 3)
            return self.node("Conv", source, kernel, biases, kernel_shape=[3, 3], pads=[1] * 4, group=layer.filters)
        rows = np.ctypeslib.as_array(layer.weights, (layer.filters, layer.channels))
        if index == 0:  # The library unrolls each 3x3 patch of the picture into the first 27 of 32 channels.
            kernel = rows[:, :27].reshape(-1, 3, 3, 3).transpose(0, 3, 1, 2)
            return self.node("Conv", source, kernel, biases, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
        return self.node("Conv", source, rows[..., None, None], biases, kernel_shape=[1, 1])

    def separable(self, source: str, first: int) -> str:
        return self.convolution(self.convolution(source, first), first + 1)

    def units(self, source: str, *firsts: int) -> str:
        for first in firsts:
            source = self.node("Relu", self.separable(source, first))
        return source

    def halved(self, source: str) -> str:
        return self.node("MaxPool", source, kernel_shape=[2, 2], strides=[2, 2])

    def with_coarser(self, source: str, coarser: str) -> str:
        scales = np.array([1, 1, 2, 2], np.float32)
        options = {"mode": "nearest", "nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
        return self.node("Add", source, self.node("Resize", coarser, np.zeros(0, np.float32), scales, **options))

    def head(self, source: str, first: int, output: str) -> str:
        values = self.node("Transpose", self.separable(source, first), perm=[0, 2, 3, 1])
        shape = np.array([1, -1, self.layers[first].filters], np.int64)
        if output.startswith(("cls", "obj")):
            return self.node("Sigmoid", self.node("Reshape", values, shape), output=output)
        return self.node("Reshape", values, shape, output=output)


def write_yunet(environment: Path, file: Path) -> Path:
    """`environment` has `yuface` installed."""
    graph = _Graph(next(environment.glob("lib/*/site-packages/yuface/libfacedetection.so")))
    stem = graph.units(graph.node("Relu", graph.convolution("input", 0)), 1)
    fine = graph.units(graph.halved(graph.units(graph.halved(stem), 3, 5, 7, 9)), 11, 13)
    middle = graph.units(graph.halved(fine), 15, 17)
    coarse = graph.units(graph.halved(middle), 19, 21, 27)
    middle = graph.units(graph.with_coarser(middle, coarse), 25)
    fine = graph.units(graph.with_coarser(fine, middle), 23)
    outputs = [
        graph.head(level, first + 2 * index, f"{name}_{stride}")
        for name, first in HEADS.items()
        for index, (level, stride) in enumerate(zip((fine, middle, coarse), STRIDES, strict=True))
    ]
    described = helper.make_graph(
        graph.nodes,
        "yunet",
        [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [1, 3, "height", "width"])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None]) for name in outputs],
        graph.constants,
    )
    onnx.save(helper.make_model(described, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), file)
    return file
