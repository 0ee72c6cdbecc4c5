import json
import shutil

import pytest

from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.errors import BundleError


def test_bundles_that_cannot_be_used(tmp_path):
    with pytest.raises(BundleError, match=r"neither one of fast, indoor, .*outdoor nor a folder"):
        Bundle("indor")
    manifest = shutil.copytree(Bundle("indoor").folder, tmp_path / "bundle") / "manifest.json"
    whole = json.loads(manifest.read_text())
    for text, cause in (
        ("{", "damaged"),
        (json.dumps(whole | {"format": 99}), "has format 99.*upgrade"),
        (json.dumps(whole | {"model": whole["model"] | {"palette": []}}), "one distinct colour"),
    ):
        manifest.write_text(text)
        with pytest.raises(BundleError, match=cause):
            Bundle(manifest.parent)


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
