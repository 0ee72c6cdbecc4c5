import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from depthseg_ros.backends.openvino import compile_graph
from depthseg_ros.backends.processor import has_vnni
from depthseg_ros.bundle.quantisation import quantise


def quantised_layer(seed, vnni):
    """The model, tokens whose channels differ in spread and mean, and their exact product."""
    rng = np.random.default_rng(seed)
    tokens, inputs, outputs = rng.integers(20, 70, 3).tolist()
    x = (rng.normal(size=(1, tokens, inputs)) + rng.normal(size=inputs)).astype(np.float32)
    x *= rng.uniform(0.2, 5, inputs).astype(np.float32)
    weight = rng.normal(size=(outputs, inputs)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Transpose", ["w"], ["t"]),
            helper.make_node("MatMul", ["x", "t"], ["y"]),
        ],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, (1, tokens, outputs))],
        [numpy_helper.from_array(weight, "w")],
    )
    quantise(graph, {"w": np.stack([x[0].min(0), x[0].mean(0), x[0].max(0)])}, vnni=vnni)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), x, x @ weight.T


def relative_error(found, exact):
    assert found.shape == exact.shape
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize("vnni", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_either_form_is_the_product_but_for_rounding(seed, vnni):
    model, x, exact = quantised_layer(seed, vnni)
    (found,) = ReferenceEvaluator(model).run(None, {"x": x})
    assert 1e-3 < relative_error(found, exact) < 0.025


@pytest.mark.parametrize("vnni", sorted({False, has_vnni()}))
def test_openvino_does_not_overflow(vnni):
    model, x, exact = quantised_layer(0, vnni)
    request = compile_graph(model.SerializeToString(), threads=1)
    assert relative_error(request.infer([x])[0], exact) < 0.025


def test_without_vnni_the_product_is_a_convolution():
    operators = {node.op_type for node in quantised_layer(0, vnni=False)[0].graph.node}
    assert operators & {"Conv", "MatMul"} == {"Conv"}
