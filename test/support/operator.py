"""The operator's definition, read slowly in float64, and cases to hold implementations to it."""

import copy
import math

import numpy as np
import torch

from depthseg_ros.nn import NeighborhoodConv2d, SharedDepth

# Input channels, output channels, kernel size, stride, dilation.
LAYERS = [(5, 7, 3, 1, 1), (3, 16, 7, 2, 1), (40, 20, 3, 2, 2), (4, 4, 5, 1, 3), (6, 3, 1, 2, 1)]


def random_case(shape, seed, size=(9, 11), batch=2, **variant):
    """A layer, features, and depth with steps, extremes and every kind of missing reading."""
    torch.manual_seed(seed)
    layer = NeighborhoodConv2d(*shape, sigma=0.8, d0=2.0, **variant)
    depth = torch.exp(0.7 + 0.3 * torch.randn(batch, 1, *size))
    odd = torch.tensor([0, -1, math.nan, math.inf, -math.inf, 0.05, 40])
    depth.view(-1)[torch.randperm(depth.numel())[: len(odd)]] = odd
    return layer, torch.randn(batch, shape[0], *size), depth


def check_gradients(layer, x, depth, run, focal_ratio=1.0, tolerance=1e-4):
    """`run(layer, x, depth)` against autograd through standard operators, which float64 gets."""
    reference, exact = copy.deepcopy(layer).double(), x.double().requires_grad_()
    expected = reference(exact, SharedDepth(depth.double(), focal_ratio))
    actual, weights = run(layer, x.requires_grad_(), depth), torch.randn_like(expected)
    ours = torch.autograd.grad(actual, [x, *layer.parameters()], weights.float())
    theirs = torch.autograd.grad(expected, [exact, *reference.parameters()], weights)
    for one, other in zip(ours, theirs, strict=True):
        torch.testing.assert_close(one.double(), other, atol=tolerance * other.abs().max(), rtol=0)


def by_definition(layer, x, depth, focal_ratio=1.0):
    size, stride, dilation, sigma, d0 = layer.window
    weight, bias, x, depth = (
        tensor.detach().cpu().double().numpy() for tensor in (layer.weight, layer.bias, x, depth)
    )
    depth = np.where(np.isfinite(depth) & (depth > 0), depth, d0)
    height, width = x.shape[2:]

    def bilinear(image, row, column):
        total = np.zeros(len(image))
        for i in (math.floor(row), math.floor(row) + 1):
            for j in (math.floor(column), math.floor(column) + 1):
                if 0 <= i < height and 0 <= j < width:
                    total += (1 - abs(row - i)) * (1 - abs(column - j)) * image[:, i, j]
        return total

    y = np.zeros((len(x), len(bias), -(-height // stride), -(-width // stride)))
    for n, i, j in np.ndindex(len(x), *y.shape[2:]):
        centre = depth[n, 0, i * stride, j * stride]
        radius = dilation * min(max(focal_ratio * d0 / centre, 0.25), 4)
        radius = {"bilinear": radius, "discrete": max(1, int(radius + 0.5)), "none": dilation}[
            layer.variant.scale
        ]
        y[n, :, i, j] = bias
        for a, b in np.ndindex(size, size):
            row, column = (
                i * stride + radius * (a - size // 2),
                j * stride + radius * (b - size // 2),
            )
            there = bilinear(depth[n], min(max(row, 0), height - 1), min(max(column, 0), width - 1))
            step = abs(there[0] - centre) / sigma
            locality = {
                "gaussian": math.exp(-(step**2)),
                "exponential": math.exp(-step),
                "step": step <= 1,
                "none": 1,
            }[layer.variant.locality]
            y[n, :, i, j] += locality * weight[:, :, a, b] @ bilinear(x[n], row, column)
    return torch.from_numpy(y)
