import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("numba")
torch = pytest.importorskip("torch")

from support.operator import check_gradients, random_case

FIRST_USE = """
import torch
from depthseg_ros.nn import NeighborhoodConv2d

torch.set_num_threads(1)
with torch.no_grad():
    NeighborhoodConv2d(2, 2, 3)(torch.ones(1, 2, 4, 4), torch.ones(1, 4, 4))
print(torch.get_num_threads())
"""


def test_its_first_use_keeps_pytorchs_thread_count():
    assert subprocess.check_output([sys.executable, "-c", FIRST_USE], text=True).strip() == "1"


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_agrees_with_standard_operators_whatever_is_left_of_its_last_block(seed):
    rng = np.random.default_rng(seed)
    channels, size = rng.integers(1, 100, 2).tolist(), rng.integers(3, 30, 2).tolist()
    layer, x, depth = random_case((*channels, 3, 1 + seed % 2, 1), seed, size)
    check_gradients(layer, x, depth, lambda layer, x, depth: layer(x, depth))
    check_values(layer, x, depth)


def test_a_layer_with_too_many_weights_to_fuse():
    check_values(*random_case((400, 300, 3, 1, 1), 0))


def check_values(layer, x, depth):
    actual = layer(x, depth)
    expected = layer.double()(x.double(), depth.double())
    torch.testing.assert_close(actual, expected.float(), atol=2e-5, rtol=0)
