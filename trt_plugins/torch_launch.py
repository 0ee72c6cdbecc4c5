"""The kernel on PyTorch tensors."""

import torch
from torch import Tensor

from trt_plugins.kernel import neighborhood_conv
from trt_plugins.layer import WARPS, Layer, Window


def fused_convolution(
    x: Tensor, depth: Tensor, focal_ratio: Tensor, weight: Tensor, bias: Tensor, window: Window
) -> Tensor:
    """`x` is (N, C, H, W) and `weight` (taps, input channels, output channels). No gradients."""
    batch, channels, height, width = x.shape
    layer = Layer.plan(window, (channels, len(bias)))
    y = x.new_empty(batch, *layer.output_size(height, width), len(bias))
    inputs = (
        x.permute(0, 2, 3, 1),
        depth.float(),
        focal_ratio.float().expand(batch),
        weight.to(x.dtype),
        bias.to(x.dtype),
    )
    with torch.cuda.device_of(x):
        neighborhood_conv[layer.grid(batch, height, width)](
            *(tensor.contiguous() for tensor in inputs), y, height, width, layer, num_warps=WARPS
        )
    return y.permute(0, 3, 1, 2)
