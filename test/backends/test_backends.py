import platform
from contextlib import nullcontext

import numpy as np
import pytest

from depthseg_ros import Segmenter
from depthseg_ros.backends import open_backend
from depthseg_ros.backends.layer_norm import without_layer_norm
from depthseg_ros.backends.openvino import compile_graph
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.datasets import open_dataset


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_pytorch_agrees_with_openvino(scene, precision):
    pytest.importorskip("torch")
    openvino = Segmenter("fast", "openvino", precision="fp32")
    pytorch = Segmenter("fast", "torch", precision=precision)
    for arguments in (scene, scene[:1]):
        ours, theirs = openvino.segment(*arguments), pytorch.segment(*arguments)
        assert np.mean(ours.labels == theirs.labels) >= 0.99
        np.testing.assert_allclose(ours.depth, theirs.depth, rtol=0.02)
    ours, theirs = openvino._backend.features(), pytorch._backend.features()
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype) == ((256, 14, 18), np.float32)
    assert np.abs(ours - theirs).mean() < 0.01 * np.abs(ours).mean()


@pytest.mark.parametrize("model", ["indoor", "outdoor"])
def test_int8_stays_near_fp32(model, data, request):
    dataset = open_dataset(data / ("nyudv2" if model == "indoor" else "kitti_semantics"))
    rgb = dataset.load(dataset.split("train")[5]).rgb
    int8 = request.getfixturevalue(model)
    if platform.machine() != "x86_64":
        pytest.skip("int8 is the default only on x86-64")
    assert int8.backend == "openvino int8"
    quick, exact = int8.segment(rgb), Segmenter(model, "openvino", precision="fp32").segment(rgb)
    assert np.mean(quick.labels == exact.labels) >= 0.97
    assert np.median(np.abs(quick.depth / exact.depth - 1)) < 0.02


@pytest.mark.parametrize("stage", [0, 1])
def test_the_stages_do_nothing_that_a_cuda_graph_cannot_hold(stage, monkeypatch):
    """On the meta device, reading a value fails, and a copy from the host shows."""
    torch = pytest.importorskip("torch")
    from torch.utils._python_dispatch import TorchDispatchMode

    from depthseg_ros.nn import NeighborhoodConv2d
    from depthseg_ros.nn.stages import build_stages

    class OnlyOnTheDevice(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), options=None):
            assert not any(torch.is_tensor(x) and x.is_cpu and x.dim() for x in arguments), operator
            return operator(*arguments, **options or {})

    bundle = Bundle("fast")
    weights = {name: torch.from_numpy(array) for name, array in bundle.weights().items()}
    stages = [s.to("meta") for s in build_stages(bundle.model.architecture, 40, weights, half=True)]
    monkeypatch.setattr(NeighborhoodConv2d, "forward", lambda _, x, __: x)  # on CUDA, one kernel
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # meta has none
    monkeypatch.delattr(torch, "tensor")
    monkeypatch.setattr(torch.Tensor, "new_tensor", None)
    width, height = bundle.model.architecture.input_size
    inputs = torch.empty(1, height, width, 3, device="meta"), torch.empty(1, 5, device="meta")
    *features, estimate = stages[0](*inputs)
    inputs = (*features, estimate[:, :1], estimate[:, :1], inputs[1]) if stage else inputs
    with OnlyOnTheDevice():
        assert all(output.is_meta for output in stages[stage](*inputs))


def test_layer_norm_spelt_out_for_tensorrt_computes_the_same():
    stored = Bundle("fast").onnx("encode", "fp32")
    plain = without_layer_norm(stored)
    assert b"LayerNormalization" not in plain
    image = np.random.default_rng(0).integers(0, 255, (1, 196, 252, 3), np.uint8)
    inputs = {"image": image, "camera": np.float32([[0.8, 1.1, 0.5, 0.5, 1]])}
    one, other = (compile_graph(graph, 0).infer(inputs)["coarse"] for graph in (stored, plain))
    np.testing.assert_allclose(one, other, atol=2e-3)


def test_pytorch_keeps_to_its_threads_and_leaves_the_setting_as_it_was(fast_bundle):
    torch = pytest.importorskip("torch")
    usual, seen = torch.get_num_threads(), []
    _, backend = open_backend(fast_bundle, "torch", "fp32", usual + 1)
    backend._encode.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))
    backend.encode(np.zeros((196, 252, 3), np.uint8), np.ones(5, np.float32))
    assert (seen, torch.get_num_threads()) == ([usual + 1], usual)
