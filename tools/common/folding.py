"""Make a model's first layer quick in onnxruntime, with the very same results.

Its fast INT8 kernels need four input channels, and a grey picture has one. A convolution with a stride of 2 is
the same as a smaller one with no stride, over the picture folded into 2x2 blocks.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def fold_first_layer(int8_file: Path) -> None:
    model = onnx.load(int8_file)
    graph, makers = model.graph, {node.output[0]: node for node in model.graph.node}
    first = next(node for node in graph.node if node.op_type == "Conv")
    if next(list(each.ints) for each in first.attribute if each.name == "strides") != [2, 2]:
        return
    stored = next(each for each in graph.initializer if each.name == makers[first.input[1]].input[0])
    kernel = numpy_helper.to_array(stored)[:, 0]
    reach = kernel.shape[1] // 2
    before = reach % 2  # Zeros, so that the kernel begins where a block does.
    kernel = np.pad(kernel, ((0, 0), (before, 1 - before), (before, 1 - before)))
    side, margin = kernel.shape[1] // 2, (reach + before) // 2
    folded = kernel.reshape(-1, side, 2, side, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 4, side, side)
    stored.CopyFrom(numpy_helper.from_array(folded, stored.name))
    del first.attribute[:], graph.value_info[:]
    first.attribute.append(helper.make_attribute("pads", [margin] * 2 + [side - 1 - margin] * 2))
    next(node for node in graph.node if "input" in node.input).input[0] = "folded"
    graph.node.insert(0, helper.make_node("SpaceToDepth", ["input"], ["folded"], blocksize=2))
    int8_file.write_bytes(model.SerializeToString())
