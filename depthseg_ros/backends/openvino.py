"""The CPU back end."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from depthseg_ros.arrays import Array
from depthseg_ros.backends.blend_inputs import BlendInputs
from depthseg_ros.backends.contract import FEATURES, Blend, Labelled
from depthseg_ros.backends.processor import has_vnni, is_capped
from depthseg_ros.bundle.folder import Bundle

# Importing OpenVINO's model converter reports usage to Intel. We have no use for the converter.
_CONVERTER = "openvino.tools.ovc"
_blocked = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
try:
    import openvino
finally:
    if _blocked:
        del sys.modules[_CONVERTER]


@cache
def _core() -> Any:
    """One for the process: each sets a signal stack, which dangles if they end out of order."""
    return openvino.Core()


def has_bfloat16() -> bool:
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") and not is_capped()


def compile_graph(onnx: bytes | Path, threads: int, *, bfloat16: bool = False) -> Any:
    """An inference request, tuned for the latency of one frame."""
    core = _core()
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,  # a robot runs other nodes too
    }
    return core.compile_model(core.read_model(onnx), "CPU", settings).create_infer_request()


class OpenVinoBackend:
    def __init__(self, bundle: Bundle, threads: int, *, int8: bool = False) -> None:
        bfloat16 = int8 and has_bfloat16()
        encode = bundle.int8_encode(vnni=has_vnni()) if int8 else bundle.onnx("encode", "fp32")
        self._encode = compile_graph(encode, threads, bfloat16=bfloat16)
        self._segment = compile_graph(bundle.onnx("segment", "fp32"), threads)
        for name in _names(self._segment.model_inputs).intersection(FEATURES):
            self._segment.set_tensor(name, self._encode.get_tensor(name))
        self._outputs = _names(self._segment.model_outputs).intersection(Labelled._fields)
        self._blend_inputs = BlendInputs(bundle.model)
        self._inputs = {
            stage: _names(stage.model_inputs) for stage in (self._encode, self._segment)
        }

    def encode(self, image: Array, camera: Array) -> Array:
        estimate: Array = self._run(self._encode, image=image, camera=camera)["estimate"][0].copy()
        return estimate

    def features(self) -> Array:
        name = next(name for name in FEATURES if name in _names(self._encode.model_outputs))
        features: Array = self._encode.get_tensor(name).data[0].copy()
        return features

    def segment(
        self, depth: Array, measured: Array, camera: Array, blend: Blend | None = None
    ) -> Labelled:
        for name, array in self._blend_inputs.to_write(blend).items():
            self._segment.get_tensor(name).data[...] = array
        outputs = self._run(
            self._segment, depth=depth[None], measured=measured[None], camera=camera
        )
        return Labelled(**{name: outputs[name].copy() for name in self._outputs})

    def close(self) -> None:
        del self._encode, self._segment, self._inputs

    def _run(self, stage: Any, **inputs: Array) -> Any:
        taken = {name: inputs[name][None] for name in inputs.keys() & self._inputs[stage]}
        return stage.infer(taken, share_outputs=True)


def _names(ports: Any) -> set[str]:
    return {name for port in ports for name in port.names}
