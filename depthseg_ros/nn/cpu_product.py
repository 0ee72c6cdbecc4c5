"""A matrix product that a Numba kernel can call on a few rows, while they are still in cache.

PyTorch's products cost too much to start for so few rows, and Numba's own loops keep their sums in
memory. So the innermost loop is given to LLVM as vectors, which it fits to the processor.
"""

from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic
from torch import Tensor
from torch.nn import functional

from depthseg_ros.arrays import Array

# Those that Numba compiles for, and so keys its cache by: the block's shape is compiled in.
_FEATURES = numba.config.CPU_FEATURES or get_host_cpu_features()
# A block of sums takes three quarters of the vector registers.
ROWS, _COLUMNS = (12, 32) if "+avx512f" in _FEATURES else (6, 16)
_LINE = 16  # numbers in a cache line


def panels_of(weight: Tensor, bias: Tensor) -> Array:
    """(outputs, inputs) weights as (panels, inputs + 1, columns). The last row is the bias."""
    matrix = torch.cat([weight, bias[:, None]], 1).detach()
    padded = functional.pad(matrix, (0, 0, 0, -len(matrix) % _COLUMNS))
    return padded.view(-1, _COLUMNS, matrix.shape[1]).transpose(1, 2).contiguous().numpy()


def empty_product(rows: int, panels: Array) -> Tensor:
    """With room for whole blocks, so it may have more rows and columns than are wanted."""
    return torch.empty(rows + -rows % ROWS, len(panels) * _COLUMNS, dtype=torch.float32)


@numba.njit(inline="always")
def empty_rows(panels: Any) -> Any:
    """They start on a cache line, since a vector that straddles two is slow to store."""
    inputs = panels.shape[1] - 1
    memory = np.zeros(ROWS * inputs + _LINE, np.float32)
    skipped = -(np.int64(memory.ctypes.data) // memory.itemsize) % _LINE
    return memory[skipped : skipped + ROWS * inputs].reshape(ROWS, inputs)


@numba.njit(inline="always")
def multiply(rows: Any, panels: Any, product: Any) -> None:
    """`rows` is contiguous, and both it and `product` have `ROWS` rows."""
    for panel in range(len(panels)):
        _block(rows, panels[panel], product[:, panel * _COLUMNS :])


@intrinsic
def _block(_context: Any, rows: Any, panel: Any, sums: Any) -> Any:
    """The first columns of `sums` become rows @ panel[:-1] + panel[-1]."""
    return numba.void(rows, panel, sums), _emit_block


def _emit_block(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    rows, panel, sums = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    vector = ir.VectorType(ir.FloatType(), _COLUMNS)
    inputs = builder.extract_value(rows.shape, 1)

    def vector_at(array: Any, row: Any) -> Any:
        offset = builder.mul(row, builder.extract_value(array.strides, 0))
        return cgutils.pointer_add(builder, array.data, offset, vector.as_pointer())

    def repeated(number: Any) -> Any:
        first = builder.insert_element(vector(None), number, inputs.type(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _COLUMNS)(None))

    bias = builder.load(vector_at(panel, inputs), align=4)
    totals = [cgutils.alloca_once_value(builder, bias) for _ in range(ROWS)]
    with cgutils.for_range(builder, inputs) as loop:
        weights = builder.load(vector_at(panel, loop.index), align=4)
        for row, total in enumerate(totals):
            place = builder.add(builder.mul(inputs, inputs.type(row)), loop.index)
            factor = repeated(builder.load(builder.gep(rows.data, [place])))
            product = builder.fmul(factor, weights, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
    for row, total in enumerate(totals):
        builder.store(builder.load(total), vector_at(sums, inputs.type(row)), align=4)
