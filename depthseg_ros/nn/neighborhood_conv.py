"""3D Neighborhood Convolution (Chen, Mensink and Gavves 2019, Eq. 8)."""

import math
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from depthseg_ros.bundle.architecture import Locality, Scale
from depthseg_ros.errors import InputError
from depthseg_ros.nn import fused
from depthseg_ros.nn.sampling import SharedDepth, TapGroup, Variant
from trt_plugins.layer import pack_weight
from trt_plugins.window import Window


class NeighborhoodConv2d(nn.Module):
    """A convolution whose window shrinks with distance and fades across steps in depth.

    The window has its nominal size at `d0` metres, and a tap `sigma` metres nearer or further than
    the centre counts 1/e. At a constant depth of `d0` this is `nn.Conv2d` with "same" padding.
    `locality` and `scale` choose the alternatives that the paper compares it with.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        dilation: int = 1,
        sigma: float = 0.5,
        d0: float = 2.5,
        *,
        locality: Locality = "gaussian",
        scale: Scale = "bilinear",
    ) -> None:
        super().__init__()
        self.window = Window(kernel_size, stride, dilation, sigma, d0)
        for name, value in self.window._asdict().items():
            if not 0 < value < math.inf:
                raise InputError(f"{name} must be positive and finite, not {value}")
        if kernel_size % 2 == 0:
            raise InputError(f"kernel_size must be odd, not {kernel_size}")
        self.variant = Variant(locality, scale)
        if locality not in get_args(Locality) or scale not in get_args(Scale):
            raise InputError(
                f"locality must be one of {get_args(Locality)} and scale one of {get_args(Scale)}"
            )
        plain = nn.Conv2d(in_channels, out_channels, kernel_size)
        assert plain.bias is not None
        self.weight, self.bias = plain.weight, plain.bias

    def extra_repr(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.window._asdict().items())
        return f"{self.weight.shape[1]}, {self.weight.shape[0]}, {settings}"

    def forward(self, x: Tensor, depth: Tensor | SharedDepth) -> Tensor:
        """Convolve `x` (N, C, H, W), given depth in metres as (N, 1, H, W) or (N, H, W)."""
        shared = depth if isinstance(depth, SharedDepth) else SharedDepth(depth)
        if x.dim() != 4 or x.shape[1] != self.weight.shape[1]:
            raise InputError(f"x must be (N, {self.weight.shape[1]}, H, W), not {tuple(x.shape)}")
        if shared.depth.shape != (x.shape[0], 1, *x.shape[2:]):
            raise InputError(f"depth {tuple(shared.depth.shape)} does not fit x {tuple(x.shape)}")
        if not fused.supports(x, shared, self.variant):
            return self._gather_and_multiply(x, shared)
        return fused.convolve(x, shared, self.weight, self.bias, self.window, self.variant)

    def _gather_and_multiply(self, x: Tensor, depth: SharedDepth) -> Tensor:
        """In standard operators, which export to ONNX and give depth a gradient too."""
        channels_last = x.permute(0, 2, 3, 1)
        centres = channels_last[:, :: self.window.stride, :: self.window.stride]
        pixels = channels_last.reshape(-1, x.shape[1]).contiguous()
        weight = pack_weight(self.weight)
        y = centres.flatten(0, 2) @ weight[len(weight) // 2] + self.bias
        for group in depth.plan(self.window, self.variant):
            samples = _blend(pixels, group).view(len(y), -1)
            y = y + samples @ weight.index_select(0, group.taps).flatten(0, 1)
        return y.view(*centres.shape[:3], -1).permute(0, 3, 1, 2)


def _blend(pixels: Tensor, group: TapGroup) -> Tensor:
    weights = group.weights.to(pixels.dtype)
    if torch.onnx.is_in_onnx_export():  # ONNX has no weighted gather
        loads = zip(group.pixels.unbind(), weights[..., None].unbind(), strict=True)
        first, *others = (pixels.index_select(0, index) * weight for index, weight in loads)
        blended: Tensor = sum(others, first)
        return blended
    return functional.embedding_bag(
        group.pixels.T, pixels, per_sample_weights=weights.T, mode="sum"
    )
