import json
import shutil

import numpy as np
import pytest

from depthseg_ros import Segmenter
from depthseg_ros.errors import BackendError, BundleError, InputError
from depthseg_ros.runtime import backends
from depthseg_ros.runtime.bundle import Bundle
from depthseg_ros.runtime.encoder_weights import encoder_weights


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_pytorch_agrees_with_openvino(indoor, scene, precision):
    pytest.importorskip("torch")
    other = Segmenter("indoor", "torch", precision=precision)
    for arguments in (scene, scene[:1]):
        ours, theirs = indoor.segment(*arguments), other.segment(*arguments)
        assert np.mean(ours.labels == theirs.labels) >= 0.99
        np.testing.assert_allclose(ours.depth, theirs.depth, rtol=0.02)


def test_options_that_fail_their_check_are_passed_over_in_order(monkeypatch, caplog):
    """There is no GPU here, so its options are the CPU back end with faults put in."""

    def faulty(bundle, precision, *, plugin):
        backend = backends._openvino(bundle, 0)
        encode, segment = backend.encode, backend.segment
        if precision == "fp16":
            backend.encode = lambda image: encode(image) * np.nan
        elif plugin:
            backend.segment = lambda depth, *rest: segment(depth[::-1].copy(), *rest)
        return backend

    monkeypatch.setattr(backends, "has_gpu", lambda: True)
    monkeypatch.setattr(backends, "_tensorrt", faulty)
    assert Segmenter().backend == "tensorrt fp32"
    refused = [
        text.split(" is not usable: it does not reproduce")[0]
        for text in caplog.messages
        if "usable" in text
    ]
    assert refused == ["tensorrt fp16 with plugin", "tensorrt fp16", "tensorrt fp32 with plugin"]


@pytest.mark.skipif(backends.has_gpu(), reason="there is a GPU")
def test_without_a_gpu():
    assert Segmenter().backend == "openvino fp32"
    with pytest.raises(BackendError, match="needs an NVIDIA GPU"):
        Segmenter(backend="tensorrt")
    with pytest.raises(InputError, match="backend must be one of auto, tensorrt"):
        Segmenter(backend="cuda")


def test_bundles_that_cannot_be_used(tmp_path):
    with pytest.raises(BundleError, match="neither one of indoor, outdoor nor a folder"):
        Bundle("indor")
    manifest = shutil.copytree(Bundle("indoor").folder, tmp_path / "bundle") / "manifest.json"
    whole = json.loads(manifest.read_text())
    for text, cause in (
        ("{", "damaged"),
        (json.dumps(whole | {"format": 2}), "has format 2.*upgrade"),
        (json.dumps(whole | {"model": whole["model"] | {"palette": []}}), "one distinct colour"),
    ):
        manifest.write_text(text)
        with pytest.raises(BundleError, match=cause):
            Bundle(manifest.parent)


def test_the_encoder_from_a_folder_must_have_the_pinned_hash(indoor, tmp_path, monkeypatch):
    source = indoor.model.architecture.encoder
    real = encoder_weights(source)
    monkeypatch.setenv("DEPTHSEG_ENCODER_DIR", str(tmp_path))
    with pytest.raises(BundleError, match="there is no"):
        encoder_weights(source)
    shutil.copy(real, tmp_path / "model.safetensors")
    assert encoder_weights(source).parent == tmp_path
    (tmp_path / "model.safetensors").write_bytes(b"other")
    with pytest.raises(BundleError, match="is damaged, or is not timm/"):
        encoder_weights(source)


@pytest.mark.parametrize("model", ["indoor", "outdoor"])
def test_depth_stays_fp32_in_the_fp16_graphs(model):
    import onnx

    for stage in ("encode", "segment", "segment_plugin"):
        graph = onnx.load_model_from_string(Bundle(model).onnx(stage, "fp16")).graph
        types = {
            v.name: v.type.tensor_type.elem_type
            for v in (*graph.input, *graph.output, *graph.value_info)
        }
        assert types["coarse"] == onnx.TensorProto.FLOAT16
        assert types["estimate" if stage == "encode" else "depth"] == onnx.TensorProto.FLOAT
        coordinates = [node.input[0] for node in graph.node if node.op_type in ("Floor", "Exp")]
        assert {types[name] for name in coordinates} == {onnx.TensorProto.FLOAT}
