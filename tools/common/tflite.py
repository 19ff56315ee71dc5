"""An INT8 ONNX model as a fully INT8 LiteRT file, with the very same weights and scales.

The general converters need TensorFlow and quantize anew, so that the back ends would disagree. The models
use four kinds of layer, which are written here through LiteRT's own schema.
"""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import numpy_helper

_TYPES = {name: getattr(schema.TensorType, name.upper()) for name in ("int8", "int32", "float16", "float32")}
_INT8_VERSIONS = {"CONV_2D": 3, "ADD": 2, "PAD": 2, "MEAN": 2, "RESIZE_NEAREST_NEIGHBOR": 2}
"""The version of each operator that first takes INT8, with a scale for each channel."""
_CHANNELS_LAST = [0, 2, 3, 1]


def _filled(kind: Any, **values: Any) -> Any:
    table = kind()
    for name, value in values.items():
        setattr(table, name, value)
    return table


class Writer:
    """Collects the tensors and operators of one LiteRT file."""

    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self._buffers = [schema.BufferT()]
        self._kinds: list[str] = []
        self._operators: list[Any] = []

    def tensor(self, shape: Any, scale: Any = None, zero: int = 0, values: np.ndarray | None = None) -> int:
        """Add a tensor, and give its index. Without values, it is INT8 if it has a scale, and float if not."""
        kind = _TYPES["float32" if scale is None else "int8"]
        tensor = _filled(schema.TensorT, shape=list(shape), type=kind, buffer=0)
        if values is not None:
            tensor.type = _TYPES[values.dtype.name]
            tensor.buffer = len(self._buffers)
            self._buffers.append(_filled(schema.BufferT, data=np.frombuffer(values.tobytes(), np.uint8)))
        if scale is not None:
            scales = np.ravel(scale).tolist()
            tensor.quantization = _filled(schema.QuantizationParametersT, scale=scales, zeroPoint=[zero] * len(scales))
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def numbers(self, values: Any) -> int:
        return self.tensor(np.shape(values), values=np.array(values, np.int32))

    def operator(self, name: str, inputs: list[int], output: int, options: str | None, **values: Any) -> None:
        if name not in self._kinds:
            self._kinds.append(name)
        operator = _filled(schema.OperatorT, opcodeIndex=self._kinds.index(name), inputs=inputs, outputs=[output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = _filled(getattr(schema, f"{options}T"), **values)
        self._operators.append(operator)

    def finish(self, inputs: dict[str, int], outputs: dict[str, int], versions: dict[str, int]) -> bytes:
        """The file's content. `versions` names the operators that need more than their first version."""
        for name, index in (inputs | outputs).items():
            self.tensors[index].name = name
        ends = {"inputs": list(inputs.values()), "outputs": list(outputs.values())}
        graph = _filled(schema.SubGraphT, tensors=self.tensors, operators=self._operators, **ends)
        codes = []
        for name in self._kinds:
            code = getattr(schema.BuiltinOperator, name)
            version = versions.get(name, 1)
            codes.append(_filled(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code, version=version))
        model = _filled(schema.ModelT, version=3, operatorCodes=codes, subgraphs=[graph], buffers=self._buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def _convolution(writer: Writer, node: Any, source: int, constants: list[Any], output: int) -> None:
    (weights, weight_scales), (bias, bias_scales) = constants
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    (down, across), (top, left, bottom, right) = given["strides"], given["pads"]
    same = down == across == 1 and (2 * top + 1, 2 * left + 1) == weights.shape[2:]
    if not same and any(given["pads"]):  # With a stride, LiteRT's own padding would lie on one side only.
        shape, levels = writer.tensors[source].shape, writer.tensors[source].quantization
        padded = writer.tensor(np.add(shape, [0, top + bottom, left + right, 0]), levels.scale, levels.zeroPoint[0])
        margins = writer.numbers([[0, 0], [top, bottom], [left, right], [0, 0]])
        writer.operator("PAD", [source, margins], padded, "PadOptions")
        source = padded
    weights = weights.transpose(_CHANNELS_LAST)
    inputs = [
        source,
        writer.tensor(weights.shape, weight_scales, 0, weights),
        writer.tensor(bias.shape, bias_scales, 0, bias),
    ]
    padding = schema.Padding.SAME if same else schema.Padding.VALID
    writer.operator("CONV_2D", inputs, output, "Conv2DOptions", padding=padding, strideH=down, strideW=across)


def export_tflite(int8_file: Path, file: Path) -> None:
    """A ReLU needs no operator: the range of the values after it begins at zero."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(int8_file)).graph
    stored = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    shapes = {each.name: each.type.tensor_type.shape.dim for each in (*graph.input, *graph.value_info)}
    writer, tensors, constants = Writer(), dict[str, int](), {}
    for node in graph.node:
        if node.op_type == "QuantizeLinear":
            name, scale, zero = node.input
            shape = [shapes[name][axis].dim_value for axis in _CHANNELS_LAST]
            tensors[name] = tensors[node.output[0]] = writer.tensor(shape, stored[scale], int(stored[zero]) - 128)
        elif node.op_type == "DequantizeLinear" and node.input[0] in stored:
            constants[node.output[0]] = (stored[node.input[0]], stored[node.input[1]])
        elif node.op_type == "DequantizeLinear":
            tensors[node.output[0]] = tensors[node.input[0]]
    for node in graph.node:
        if node.op_type in ("QuantizeLinear", "DequantizeLinear", "Constant"):
            continue
        source, output = tensors[node.input[0]], tensors[node.output[0]]
        if node.op_type == "Conv":
            _convolution(writer, node, source, [constants[name] for name in node.input[1:]], output)
        elif node.op_type == "Add":
            writer.operator("ADD", [source, tensors[node.input[1]]], output, "AddOptions")
        elif node.op_type == "GlobalAveragePool":
            writer.operator("MEAN", [source, writer.numbers([1, 2])], output, "ReducerOptions", keepDims=True)
        elif node.op_type == "Resize":
            size = writer.numbers(writer.tensors[output].shape[1:3])
            writer.operator("RESIZE_NEAREST_NEIGHBOR", [source, size], output, "ResizeNearestNeighborOptions")
        else:
            raise ValueError(f"{node.op_type} has no LiteRT form here. Add one, or use another layer.")
    inputs, outputs = ({each.name: tensors[each.name] for each in ends} for ends in (graph.input, graph.output))
    file.write_bytes(writer.finish(inputs, outputs, _INT8_VERSIONS))
