"""What this machine offers the back ends, and what is missing."""

import os
from importlib import import_module
from typing import Literal, NamedTuple

from depthseg_ros.errors import DepthsegError
from depthseg_ros.runtime.backends import has_gpu
from depthseg_ros.runtime.bundle import Bundle
from depthseg_ros.runtime.cache import cache_folder

_GPU_MODULES = {
    "tensorrt": "install it: from apt on a Jetson, else `pip install tensorrt`",
    "pycuda.driver": "`pip install pycuda`, with nvcc on the PATH",
    "cuda.bindings.driver": "`pip install cuda-bindings`, of the driver's major version",
    "triton": "`pip install triton`; without it the slower engine without the plugin is used",
}
_OLDEST_TENSORRT = (10, 3)


class Finding(NamedTuple):
    level: Literal["ok", "note", "fix"]
    text: str


def check_machine(model: str) -> list[Finding]:
    return [_check_model(model), _check_cache(), *_check_gpu()]


def _check_model(model: str) -> Finding:
    try:
        Bundle(model).onnx("encode", "fp32")
    except DepthsegError as error:
        return Finding("fix", str(error))
    return Finding("ok", f"the model {model} and its encoder are whole")


def _check_cache() -> Finding:
    if os.access(cache_folder(), os.W_OK):
        return Finding("ok", f"the cache {cache_folder()} is writable")
    return Finding("fix", f"the cache {cache_folder()} is not writable; set XDG_CACHE_HOME")


def _check_gpu() -> list[Finding]:
    if not has_gpu():
        return [Finding("note", "no NVIDIA GPU or driver: TensorRT is not used, the CPU is")]
    findings = []
    for name, remedy in _GPU_MODULES.items():
        try:
            version = getattr(import_module(name), "__version__", "")
        except (ImportError, OSError) as error:
            findings.append(Finding("fix", f"{name} does not import ({error}): {remedy}"))
            continue
        if name == "tensorrt" and tuple(map(int, version.split(".")[:2])) < _OLDEST_TENSORRT:
            findings.append(Finding("fix", f"TensorRT {version} is older than 10.3: upgrade it"))
        else:
            findings.append(Finding("ok", f"{name} {version}".strip()))
    return findings
