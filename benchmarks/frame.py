"""A whole frame through `Segmenter` on the CPU, beside its encoder alone and any peer's ONNX."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import typer

from benchmarks.timing import median_ms
from depthseg_ros import Segmenter
from depthseg_ros.runtime.backends.openvino import compile_graph
from depthseg_ros.runtime.bundle import Bundle
from depthseg_ros.sensors.arrays import Array
from tools.scene import motorcycle


def encoder_alone(model: str) -> Callable[[], object]:
    bundle = Bundle(model)
    whole = onnx.load_model_from_string(bundle.onnx("encode", "fp32"))
    features = next(n.input[0] for n in whole.graph.node if "neck.coarse.0.weight" in n.input)
    encoder = onnx.utils.Extractor(whole).extract_model(["image"], [features])
    request = compile_graph(encoder.SerializeToString(), threads=0)
    image = np.zeros((1, *bundle.model.architecture.input_size[::-1], 3), np.uint8)
    return partial(request.infer, {"image": image}, share_outputs=True)


def peer_network(path: Path) -> Callable[[], object]:
    import onnxruntime

    session, rng = onnxruntime.InferenceSession(str(path)), np.random.default_rng(0)
    inputs = {tensor.name: rng.random(tensor.shape, np.float32) for tensor in session.get_inputs()}
    return partial(session.run, None, inputs)


def main(model: str = "indoor", peer: Path | None = None) -> None:
    """`peer` is an ONNX file with fixed input shapes, and needs onnxruntime."""
    segmenter = Segmenter(model, "openvino")

    def whole_frame(rgb: Array, depth: Array | None) -> object:
        result = segmenter.segment(rgb, depth)
        return result.labels, result.confidence, result.depth

    work = {"encoder alone": encoder_alone(model)}
    if peer:
        work[f"{peer.name} in ONNX Runtime"] = peer_network(peer)
    for size in ((320, 240), (640, 480), (1920, 1080), (3840, 2160)):
        rgb, depth, _ = motorcycle(size)
        work["{}x{}, camera only".format(*size)] = partial(whole_frame, rgb, None)
        work["{}x{}, depth with holes".format(*size)] = partial(whole_frame, rgb, depth)
    times = median_ms(work)
    for name, value in times.items():
        print(f"{name:36} {value:7.1f} ms  {value / times['encoder alone']:.2f}x the encoder")


if __name__ == "__main__":
    typer.run(main)
