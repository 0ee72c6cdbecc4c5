"""Where 3DN-Conv reads and how much each read counts (Chen et al. 2019, Eq. 7 and 10)."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from depthseg_ros.bundle.architecture import Locality, Scale
from trt_plugins.window import Window

MAX_SCALE = 4.0

# Each takes the step in depth, in units of sigma.
_LOCALITIES: dict[Locality, Callable[[Tensor], Tensor]] = {
    "gaussian": lambda step: torch.exp(-step.square()),
    "exponential": lambda step: torch.exp(-step.abs()),
    "step": lambda step: (step.abs() <= 1).to(step.dtype),
    "none": torch.ones_like,
}


class Variant(NamedTuple):
    """The alternatives that the paper compares. The defaults are 3DN-Conv."""

    locality: Locality = "gaussian"
    scale: Scale = "bilinear"


NEIGHBORHOOD = Variant()


class TapGroup(NamedTuple):
    """Taps that need equally many loads: 2 on the kernel's axes, 4 elsewhere."""

    taps: Tensor  # row-major positions in the kernel
    pixels: Tensor  # (loads, output pixels * taps), into the flattened batch
    weights: Tensor  # as `pixels`: bilinear weight times locality


class _AxisLoads(NamedTuple):
    position: Tensor  # (taps, loads, output pixels), clamped into the image
    blend: Tensor
    inside: Tensor


class SharedDepth:
    """A depth map that remembers its sampling plans, so layers of one resolution share them.

    `focal_ratio` is the camera's focal length over the training camera's, one per image or for all.
    """

    def __init__(self, depth: Tensor, focal_ratio: Tensor | float = 1.0) -> None:
        depth = depth.unsqueeze(1) if depth.dim() == 3 else depth
        self.depth = depth if depth.dtype == torch.float64 else depth.float()
        if isinstance(focal_ratio, int | float):  # a CUDA graph can hold a fill, but not a copy
            focal_ratio = self.depth.new_full([1], focal_ratio)
        self.focal_ratio = torch.as_tensor(focal_ratio).to(self.depth).reshape(-1)
        self._plans: dict[tuple[Window, Variant], list[TapGroup]] = {}

    def plan(self, window: Window, variant: Variant = NEIGHBORHOOD) -> list[TapGroup]:
        """The loads of every tap but the centre, which is the pixel itself."""
        if (window, variant) not in self._plans:
            self._plans[window, variant] = _plan(
                self.depth[:, 0], self.focal_ratio, window, variant
            )
        return self._plans[window, variant]


def _plan(depth: Tensor, focal_ratio: Tensor, window: Window, variant: Variant) -> list[TapGroup]:
    size, stride, dilation, sigma, d0 = window
    batch, height, width = depth.shape
    depth = torch.where((depth > 0) & (depth < torch.inf), depth, d0)
    centre = depth[:, ::stride, ::stride]
    # The floor keeps the gradient of the division finite; the clamp has saturated long before.
    scale = d0 * focal_ratio.view(-1, 1, 1) / centre.clamp(min=1e-6)
    radius = dilation * scale.clamp(1 / MAX_SCALE, MAX_SCALE)
    if variant.scale == "discrete":
        radius = (radius + 0.5).floor().clamp(min=1)
    elif variant.scale == "none":
        radius = torch.full_like(radius, dilation)

    # Output pixels are one axis, and the last: a CPU vectorises along that one alone.
    images, rows, columns = (
        place.flatten()
        for place in torch.meshgrid(
            torch.arange(batch, device=depth.device),
            torch.arange(0, height, stride, device=depth.device),
            torch.arange(0, width, stride, device=depth.device),
            indexing="ij",
        )
    )
    centre, radius = centre.flatten(), radius.flatten()

    # Counted on the device: a list would be copied from the host, which a CUDA graph cannot hold.
    half = size // 2
    steps = torch.arange(-half, half + 1, device=depth.device)
    middle, sides = steps[half : half + 1], torch.cat([steps[:half], steps[half + 1 :]])
    groups = []
    for down, across in [(middle, sides), (sides, middle), (sides, sides)] if half else []:
        y = _axis_loads(rows, radius, down, height)
        x = _axis_loads(columns, radius, across, width)
        pixels = _pair(torch.add, (images * height + y.position) * width, x.position)
        blend = _pair(torch.mul, y.blend, x.blend)
        loaded = depth.flatten().index_select(0, pixels.flatten()).view_as(pixels)
        step = (loaded - centre) / sigma
        locality = _LOCALITIES[variant.locality]((step * blend).sum(1, keepdim=True))
        weights = _pair(torch.mul, y.blend * y.inside, x.blend * x.inside) * locality
        taps = ((down[:, None] + half) * size + across + half).flatten()
        groups.append(TapGroup(taps, _by_load(pixels), _by_load(weights)))
    return groups


def _axis_loads(centre: Tensor, radius: Tensor, steps: Tensor, length: int) -> _AxisLoads:
    # Offsets stay apart from the integer centre, so precision does not fall across the image.
    offset = steps.to(radius.dtype).view(-1, 1, 1) * radius
    whole = offset.detach().floor()
    index, blend = centre + whole.long(), 1 - (offset - whole)
    if len(steps) > 1:  # the middle step, which comes alone, lands on a pixel
        index, blend = torch.cat([index, index + 1], 1), torch.cat([blend, 1 - blend], 1)
    return _AxisLoads(index.clamp(0, length - 1), blend, (index >= 0) & (index < length))


def _by_load(planned: Tensor) -> Tensor:
    return planned.permute(1, 2, 0).flatten(1)


def _pair(combine: Callable[[Tensor, Tensor], Tensor], y: Tensor, x: Tensor) -> Tensor:
    """Combine every tap and load down the image with every one across it."""
    paired = combine(y[:, None, :, None], x[None, :, None, :])
    return paired.flatten(2, 3).flatten(0, 1)
