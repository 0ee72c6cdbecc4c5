"""Other projects' bare networks, each at its best: in our runtime, in every precision it has."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import as_cuda_graph
from depthseg_ros.arrays import Array
from depthseg_ros.bundle.cache import cache_folder
from depthseg_ros.io.files import sha256

_CALIBRATION_FRAMES = 2  # the ranges that they give change the labels, not the time


def ways_to_run(peer: Path) -> dict[str, Callable[[], object]]:
    """`peer` has fixed input shapes: an .onnx file for the CPU, or torch.export's .pt2 for CUDA."""
    if peer.suffix == ".pt2":
        return {"torch fp16 on cuda with graphs": _in_a_cuda_graph(peer)}
    return _in_openvino(peer)


def _in_openvino(peer: Path) -> dict[str, Callable[[], object]]:
    # First, as it turns off telemetry.
    from depthseg_ros.backends.openvino import compile_graph, has_bfloat16

    openvino = import_module("openvino")
    core = openvino.Core()
    rng = np.random.default_rng(0)
    inputs = [rng.random(list(port.shape), np.float32) for port in core.read_model(peer).inputs]
    int8 = _quantised(peer, inputs, openvino)
    requests = {
        "openvino fp32": compile_graph(peer, threads=0),
        "openvino int8": compile_graph(int8, threads=0),
    }
    if has_bfloat16():
        requests["openvino bfloat16"] = compile_graph(peer, threads=0, bfloat16=True)
        requests["openvino int8 with bfloat16"] = compile_graph(int8, threads=0, bfloat16=True)
    return {
        way: partial(request.infer, inputs, share_inputs=True, share_outputs=True)
        for way, request in requests.items()
    }


def _quantised(peer: Path, inputs: list[Array], openvino: Any) -> Path:
    """By NNCF's defaults, once: it takes minutes."""
    path = cache_folder() / f"peer-{sha256(peer)[:16]}.int8.xml"
    if not path.exists():
        nncf = _import_nncf()
        frames = nncf.Dataset([inputs] * _CALIBRATION_FRAMES)
        network = openvino.Core().read_model(peer)
        quantised = nncf.quantize(network, frames, subset_size=_CALIBRATION_FRAMES)
        path.parent.mkdir(parents=True, exist_ok=True)
        openvino.save_model(quantised, path, compress_to_fp16=False)
    return path


def _import_nncf() -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # or NNCF reports its use
    try:
        return import_module("nncf")
    except ModuleNotFoundError:
        sys.exit("error: an ONNX peer is timed in int8 too, which needs `pip install nncf`")


def _in_a_cuda_graph(peer: Path) -> Callable[[], object]:
    """Its inputs and outputs stay on the device, where ours are copied."""
    import torch

    torch.backends.cudnn.benchmark = True
    program, layout = torch.export.load(peer), torch.channels_last
    network = program.module().to("cuda", torch.float16).to(memory_format=layout)
    inputs = [x.to("cuda", torch.float16, memory_format=layout) for x in program.example_inputs[0]]
    return as_cuda_graph(lambda: network(*inputs))
