"""The CPU back end."""

import sys
from typing import Any

from depthseg_ros.runtime.bundle import Bundle
from depthseg_ros.sensors.arrays import Array

# Importing OpenVINO's model converter reports usage to Intel. We have no use for the converter.
_CONVERTER = "openvino.tools.ovc"
_blocked = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
try:
    import openvino
finally:
    if _blocked:
        del sys.modules[_CONVERTER]


def compile_graph(onnx: bytes, threads: int) -> Any:
    """An inference request, tuned for the latency of one frame."""
    core = openvino.Core()
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",  # the default would round depth to 16 bits
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,  # a robot runs other nodes too
    }
    return core.compile_model(core.read_model(onnx), "CPU", settings).create_infer_request()


class OpenVinoBackend:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        self._encode = compile_graph(bundle.onnx("encode", "fp32"), threads)
        self._segment = compile_graph(bundle.onnx("segment", "fp32"), threads)
        for name in ("coarse", "fine"):
            self._segment.set_tensor(name, self._encode.get_tensor(name))

    def encode(self, image: Array) -> Array:
        outputs = self._encode.infer({"image": image[None]}, share_outputs=True)
        estimate: Array = outputs["estimate"][0, 0].copy()
        return estimate

    def segment(self, depth: Array, measured: Array, camera: Array) -> tuple[Array, Array]:
        outputs = self._segment.infer(
            {"depth": depth[None, None], "measured": measured[None, None], "camera": camera[None]}
        )
        return outputs["labels"], outputs["confidence"]

    def close(self) -> None:
        del self._encode, self._segment
