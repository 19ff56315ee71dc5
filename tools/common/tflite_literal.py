"""A float ONNX transformer as a LiteRT file, operator by operator and with no change of layout.

The weights of its large matrix products are stored in 8 bits, and LiteRT rounds their inputs to 8 bits as it runs.
Those products are written as 1x1 convolutions, since tflite-runtime has a scale for each channel only there.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import numpy_helper

from tools.common.export import is_large_product, is_large_table
from tools.common.tflite import Writer

_ELEMENTWISE = {
    "Add": ("ADD", "AddOptions"),
    "Sub": ("SUB", "SubOptions"),
    "Mul": ("MUL", "MulOptions"),
    "Div": ("DIV", "DivOptions"),
    "Pow": ("POW", "PowOptions"),
    "Sqrt": ("SQRT", None),
    "Sigmoid": ("LOGISTIC", None),
}


class _Translator:
    def __init__(self, graph: Any) -> None:
        self.writer = Writer()
        self._stored = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        described = (*graph.input, *graph.value_info, *graph.output)
        self._shapes = {each.name: [side.dim_value for side in each.type.tensor_type.shape.dim] for each in described}
        self._tensors: dict[str, int] = {}

    def tensor(self, name: str) -> int:
        if name not in self._tensors:
            values = self._stored.get(name)
            shape = self._shapes[name] if values is None else values.shape
            if values is not None and is_large_table(shape):
                self._tensors[name] = self._halved(values)
            else:
                self._tensors[name] = self.writer.tensor(shape, values=values)
        return self._tensors[name]

    def _halved(self, values: np.ndarray) -> int:
        stored = self.writer.tensor(values.shape, values=values.astype(np.float16))
        widened = self.writer.tensor(values.shape)
        self.writer.operator("DEQUANTIZE", [stored], widened, None)
        return widened

    def translate(self, node: Any) -> None:
        kind = node.op_type
        given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        if kind == "Constant":
            self._stored[node.output[0]] = numpy_helper.to_array(given["value"])
            return
        source = self.tensor(node.input[0])
        output = self.tensor(node.output[0])
        shape = self._shapes[node.output[0]]
        write = self.writer.operator
        numbers = self.writer.numbers
        if kind in _ELEMENTWISE:
            name, options = _ELEMENTWISE[kind]
            write(name, [self.tensor(each) for each in node.input], output, options)
        elif kind == "MatMul" and node.input[1] in self._stored:
            self._product(source, self._stored[node.input[1]], output)
        elif kind == "MatMul":
            write("BATCH_MATMUL", [source, self.tensor(node.input[1])], output, "BatchMatMulOptions")
        elif kind == "Softmax":
            write("SOFTMAX", [source], output, "SoftmaxOptions", beta=1.0)
        elif kind == "ReduceMean":
            write("MEAN", [source, numbers(np.mod(given["axes"], len(shape)))], output, "ReducerOptions", keepDims=True)
        elif kind == "Transpose":
            write("TRANSPOSE", [source, numbers(given["perm"])], output, "TransposeOptions")
        elif kind == "Reshape":
            write("RESHAPE", [source, numbers(shape)], output, None)
        elif kind == "Concat":
            inputs = [self.tensor(each) for each in node.input]
            write("CONCATENATION", inputs, output, "ConcatenationOptions", axis=given["axis"])
        elif kind == "Slice":
            start, axis = (self._stored[node.input[place]].item() for place in (1, 3))
            begin = np.zeros(len(shape), int)
            begin[axis] = start % self._shapes[node.input[0]][axis]
            write("SLICE", [source, numbers(begin), numbers(shape)], output, "SliceOptions")
        else:
            raise ValueError(f"{kind} has no LiteRT form here. Add one, or use another layer.")

    def _product(self, source: int, matrix: np.ndarray, output: int) -> None:
        kernel = matrix.T[:, None, None]
        if is_large_product(matrix.shape):
            scales = np.abs(kernel).max((1, 2, 3), keepdims=True) / 127 + 1e-12
            weights = self.writer.tensor(kernel.shape, scales, values=np.rint(kernel / scales).astype(np.int8))
        else:
            weights = self.writer.tensor(kernel.shape, values=kernel)
        bias = self.writer.tensor([len(kernel)], values=np.zeros(len(kernel), np.float32))
        options = {"padding": schema.Padding.VALID, "strideH": 1, "strideW": 1}
        self.writer.operator("CONV_2D", [source, weights, bias], output, "Conv2DOptions", **options)


def export_literal_tflite(float_file: Path, file: Path) -> None:
    graph = onnx.shape_inference.infer_shapes(onnx.load(float_file)).graph
    translator = _Translator(graph)
    for node in graph.node:
        translator.translate(node)
    inputs = {each.name: translator.tensor(each.name) for each in graph.input}
    outputs = {each.name: translator.tensor(each.name) for each in graph.output}
    file.write_bytes(translator.writer.finish(inputs, outputs, versions={"CONV_2D": 5, "DEQUANTIZE": 3}))
