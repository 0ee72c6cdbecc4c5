"""What NVIDIA's and Triton's real software can check with no GPU."""

import ctypes
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytest.importorskip("triton")
pytest.importorskip("cuda.bindings")

from trt_plugins.compilation import compile_kernel
from trt_plugins.launcher import ARGUMENT_TYPES
from trt_plugins.layer import Layer

DECODER = Layer.plan((3, 1, 1, 0.5, 2.5), (64, 64), padding=8)
STEM = Layer.plan((7, 2, 1, 0.5, 2.5), (3, 64), padding=8)


@pytest.mark.parametrize(
    ("checks", "module"),
    [("interpreter", "torch"), ("registry", "tensorrt_lean"), ("engines", "tensorrt_rtx")],
)
def test_in_a_process_of_its_own(checks, module):
    """Each of these changes how Triton or TensorRT is imported."""
    if not find_spec(module):
        pytest.skip(f"{module} is not installed")
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name(f"check_{checks}.py")]
    environment = os.environ | {"TRITON_INTERPRET": str(int(checks == "interpreter"))}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("half", [True, False])
@pytest.mark.parametrize("capability", [87, 89, 90, 110, 120])
def test_compiles_to_what_the_launcher_expects(capability, half):
    cubin = compile_kernel(DECODER, half=half, capability=capability, driver_major=13)
    assert cubin.code.startswith(b"\x7fELF")
    declared = re.findall(rf"\.param \.u(\d+).* {cubin.name}_param_\d+", cubin.ptx)
    assert [int(bits) for bits in declared] == [8 * ctypes.sizeof(t) for t in ARGUMENT_TYPES]
    assert re.search(rf"\.reqntid {cubin.threads}\b", cubin.ptx)
    assert cubin.shared_bytes <= 99 * 1024
    assert set(re.findall(r"cp\.async\.c.*\], (0x\w+)", cubin.ptx)) == {"0x10"}  # 16-byte loads
    assert ("mma" in cubin.ptx) == half
    assert "tf32" not in cubin.ptx


def test_compiles_a_backbones_first_layer():
    assert "mma" in compile_kernel(STEM, half=True, capability=87, driver_major=12).ptx


def test_a_cuda_12_driver_gets_a_cuda_12_cubin():
    cubin = compile_kernel(DECODER, half=True, capability=100, driver_major=12)
    assert b"release 12." in cubin.code


def test_the_launcher_imports_neither_tensorrt_nor_pycuda_nor_torch():
    code = (
        "import sys, trt_plugins.launcher\n"
        "print({'tensorrt', 'pycuda', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
