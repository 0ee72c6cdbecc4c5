"""The encoder's linear layers in int8, from the ranges of their inputs that training recorded."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import helper, numpy_helper

from depthseg_ros.arrays import Array

# How much of the spread between channels moves from the inputs into the weights (Xiao et al. 2023).
_MIGRATION = 0.5


def quantise(graph: onnx.GraphProto, ranges: Mapping[str, Array], *, vnni: bool) -> None:
    """`ranges` maps a weight's name to each input channel's lowest, mean and highest value.

    `vnni` is whether the processor that will run the graph has those instructions.
    """
    stored = {tensor.name: tensor for tensor in graph.initializer}
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in ranges
    }
    nodes = []
    for node in graph.node:
        if node.op_type == "MatMul" and (name := transposed.get(node.input[1])):
            weight = numpy_helper.to_array(stored[name]).T
            graph.initializer.remove(stored[name])
            nodes += _int8_product(graph, node, weight, ranges[name], vnni=vnni)
        elif node.output[0] not in transposed:
            nodes.append(node)
    graph.CopyFrom(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    )


def _int8_product(
    graph: onnx.GraphProto, product: onnx.NodeProto, weight: Array, span: Array, *, vnni: bool
) -> list[onnx.NodeProto]:
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, *inputs: str | Array, **attributes: int | list[int]) -> str:
        result, names = f"{product.output[0]}/{len(nodes)}", []
        for index, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{result}/{index}")
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        nodes.append(helper.make_node(operator, names, [result], **attributes))  # type: ignore[arg-type]
        return result

    # The mean's share of the product is worked out here, so rounding does not touch it.
    mean, span = span[1], span[::2] - span[1]
    offset, reach = mean @ weight, np.abs(span).max(0).clip(1e-3)
    smoothing = reach**_MIGRATION / np.abs(weight).max(1).clip(1e-5) ** (1 - _MIGRATION)
    low, high = min((span[0] / smoothing).min(), 0), (span[1] / smoothing).max()
    step = np.float32((high - low) / 255)
    grid = np.array(step), np.array(round(-low / step), np.uint8)
    weight = weight * smoothing[:, None]
    largest = 127 if vnni else 63  # without it, pairs of products are added in 16 bits
    steps = (np.abs(weight).max(0).clip(1e-9) / largest).astype(np.float32)
    whole = np.round(weight / steps).astype(np.int8)

    def rounded(x: str) -> str:
        return add("DequantizeLinear", add("QuantizeLinear", x, *grid), *grid)

    x = add("Add", add("Mul", product.input[0], 1 / smoothing), -mean / smoothing)
    if vnni:
        add("Add", add("MatMul", rounded(x), add("DequantizeLinear", whole, steps, axis=1)), offset)
    else:  # OpenVINO's int8 product is then slower than FP32, and its 1x1 convolution much faster
        batch = np.array([0], np.int64)
        image = add("Transpose", add("Unsqueeze", x, batch), perm=[0, 3, 1, 2])
        kernel = add("DequantizeLinear", whole.T[:, :, None, None], steps, axis=0)
        convolved = add("Conv", rounded(image), kernel, offset)
        add("Squeeze", add("Transpose", convolved, perm=[0, 2, 3, 1]), batch)
    nodes[-1].output[0] = product.output[0]
    return nodes
