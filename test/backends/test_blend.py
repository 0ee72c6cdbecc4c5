import numpy as np
import pytest

from depthseg_ros.backends import open_backend
from depthseg_ros.backends.contract import Blend
from depthseg_ros.backends.openvino import compile_graph
from depthseg_ros.bundle import folder
from depthseg_ros.bundle.folder import REFERENCE, Bundle

SCENE = dict(np.load(Bundle("fast").folder / REFERENCE))
SENSED = SCENE["depth"], SCENE["measured"], SCENE["camera"]


@pytest.fixture(scope="module", params=["openvino", "torch"])
def backend(request, fast_bundle, fp32_backend):
    backend = fp32_backend
    if request.param == "torch":
        pytest.importorskip("torch")
        _, backend = open_backend(fast_bundle, "torch", "fp32", 1)
    backend.encode(SCENE["image"], SCENE["camera"])
    return backend


def test_merged_classes_are_summed(backend):
    plain = backend.segment(*SENSED).probabilities
    merge = np.zeros((40, 40), np.float32)
    merge[0, 0] = merge[1:, 1] = 1
    labels, confidence, merged = backend.segment(*SENSED, Blend(merge))
    np.testing.assert_allclose(merged[..., 1], 1 - plain[..., 0], atol=1e-5)
    assert not merged[..., 2:].any()
    assert set(np.unique(labels)) == {0, 1}
    assert confidence.min() >= 127


def test_what_is_remembered_counts_as_far_as_it_is_kept_and_for_one_call(backend):
    plain = backend.segment(*SENSED)
    remembered, kept = np.zeros((28, 36, 40), np.float32), np.zeros((28, 36), np.float32)
    remembered[..., 7], kept[:10], kept[10:20] = 1, 1, 0.25
    labels, confidence, blended = backend.segment(*SENSED, Blend(None, remembered, kept))
    assert (labels[:95] == 7).all()
    assert (confidence[:95] == 255).all()
    expected = 0.75 * plain.probabilities + 0.25 * remembered
    np.testing.assert_allclose(blended[10:20], expected[10:20], atol=1e-6)
    np.testing.assert_array_equal(labels[205:], plain.labels[205:])
    np.testing.assert_equal(backend.segment(*SENSED), plain)


def test_a_blend_of_another_shape_is_refused_and_not_broadcast(backend):
    with pytest.raises(ValueError, match=r"kept must have shape \(28, 36\), not \(40,\)"):
        backend.segment(*SENSED, Blend(kept=np.ones(40, np.float32)))


def test_without_a_blend_the_graph_gives_exactly_what_the_stored_one_does(monkeypatch):
    bundle, random = Bundle("fast"), np.random.default_rng(0)
    blending = compile_graph(bundle.onnx("segment", "fp32"), 1)
    monkeypatch.setattr(folder, "add_blend", lambda *_: None)
    monkeypatch.setattr(folder, "BLEND", "another release's")  # which must not be read from cache
    stored = compile_graph(bundle.onnx("segment", "fp32"), 1)
    assert len(stored.model_outputs) == 2
    inputs = {
        port.any_name: 3 * random.random(tuple(port.shape), np.float32)
        for port in stored.model_inputs
    }
    neutral = {
        "merge": np.eye(40),
        "remembered": np.zeros((28, 36, 40)),
        "kept": np.zeros((28, 36)),
    }
    before, after = stored.infer(inputs), blending.infer(inputs | neutral)
    for name in ("labels", "confidence"):
        np.testing.assert_array_equal(after[name], before[name])
