"""3DN-Conv on a CPU: Numba samples pixels, which are multiplied while they are still in cache.

Tensors are contiguous and channels last, as for the Triton kernels.
"""

import math
from typing import Any, NamedTuple, get_args

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from depthseg_ros.arrays import Array
from depthseg_ros.bundle.architecture import Locality, Scale
from depthseg_ros.nn.cpu_product import ROWS, empty_product, empty_rows, multiply, panels_of
from depthseg_ros.nn.sampling import MAX_SCALE, Variant
from trt_plugins.window import Window

# With OpenMP, Numba shares PyTorch's threads and does not compete with them.
numba.config.THREADING_LAYER_PRIORITY = ["omp", "tbb", "workqueue"]

_RUN = 8 * ROWS  # pixels that a thread takes at a time
_TILE_VALUES = 2**20
_FEWEST_TILE_ROWS = 1200  # below this, a matrix product spends its time on reading the weights
_GAUSSIAN, _EXPONENTIAL, _STEP, _ = range(len(get_args(Locality)))
_BILINEAR, _DISCRETE, _ = range(len(get_args(Scale)))
_FAST_MATHS = {"contract", "reassoc", "arcp", "afn", "nsz"}  # all but those that rule out NaN

_compiled = numba.njit(fastmath=_FAST_MATHS, cache=True, error_model="numpy")


class _Layer(NamedTuple):
    """A window and a variant, in types that Numba compiles."""

    kernel_size: int
    stride: int
    dilation: np.float32
    sigma: np.float32
    d0: np.float32
    locality: int
    scale: int


_Geometry = tuple[Array, Array, _Layer]


def convolve(
    x: Tensor,
    depth: Tensor,
    focal_ratio: Tensor,
    weight: Tensor,
    bias: Tensor,
    window: Window,
    variant: Variant,
) -> Tensor:
    size = depth[:, :: window.stride, :: window.stride].shape
    weight = weight.permute(0, 2, 3, 1).flatten(1)
    is_fused = x.dtype == torch.float32 and weight.numel() <= _TILE_VALUES
    product = _fused_product if is_fused else _tiled_product
    _use_pytorchs_threads()
    y = product(x, _geometry(depth, focal_ratio, window, variant), weight, bias, size.numel())
    return y.view(*size, -1)


def _fused_product(
    x: Tensor, geometry: _Geometry, weight: Tensor, bias: Tensor, count: int
) -> Tensor:
    """A few pixels at a time, whose samples never leave the nearest cache."""
    panels = panels_of(weight, bias)
    y = empty_product(count, panels)
    _convolve(_pixels(x), *geometry, panels, count, y.numpy())
    return y[:count, : len(weight)].contiguous()


def _tiled_product(
    x: Tensor, geometry: _Geometry, weight: Tensor, bias: Tensor, count: int
) -> Tensor:
    """By PyTorch, for 16-bit numbers, and for weights too many to read again every few pixels."""
    values = weight.shape[1]
    tiles = math.ceil(count / max(_FEWEST_TILE_ROWS, _TILE_VALUES // values))
    tile, parts = torch.empty(math.ceil(count / tiles), values), []
    pixels, weight = _pixels(x), weight[..., None, None]
    for first in range(0, count, len(tile)):
        samples = tile[: count - first]
        _sample(pixels, *geometry, first, samples.numpy())
        samples = samples.to(x.dtype)[None, None].permute(0, 3, 1, 2)
        # Dilation changes nothing in a 1x1 convolution, but sends it to oneDNN and not to MKL,
        # which takes twice as long on AMD.
        parts.append(functional.conv2d(samples, weight, bias, dilation=2).permute(0, 2, 3, 1))
    return torch.cat(parts, 2)


def exchange(
    x: Tensor, depth: Tensor, focal_ratio: Tensor, samples: Tensor, window: Window, variant: Variant
) -> Tensor:
    """Return x's gradient, given the samples', and put the samples in the place of theirs."""
    gradient, buffer = torch.zeros(x.shape), samples.float()
    geometry = _geometry(depth, focal_ratio, window, variant)
    _use_pytorchs_threads()
    _scatter(_pixels(gradient), *geometry, buffer.numpy())
    _sample(_pixels(x), *geometry, 0, buffer.numpy())
    samples.copy_(buffer)
    return gradient


def _use_pytorchs_threads() -> None:
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    if torch.get_num_threads() != threads:  # starting Numba's pool resets OpenMP to every core
        torch.set_num_threads(threads)


def _pixels(x: Tensor) -> Array:
    """A row of channels for each pixel. It shares the memory of an FP32 tensor."""
    return x.detach().float().view(-1, x.shape[-1]).numpy()


def _geometry(depth: Tensor, focal_ratio: Tensor, window: Window, variant: Variant) -> _Geometry:
    """Depth with `d0` where there is no reading, the focal ratio, and the layer."""
    layer = _Layer(
        kernel_size=window.kernel_size,
        stride=window.stride,
        dilation=np.float32(window.dilation),
        sigma=np.float32(window.sigma),
        d0=np.float32(window.d0),
        locality=get_args(Locality).index(variant.locality),
        scale=get_args(Scale).index(variant.scale),
    )
    depth = depth.clamp(min=0).nan_to_num_(nan=0, posinf=0)
    return depth.masked_fill_(depth == 0, window.d0).numpy(), focal_ratio.numpy(), layer


@numba.njit(inline="always")
def _window(depth: Any, focal_ratio: Any, layer: Any, pixel: int) -> Any:
    """Image, row, column and radius of an output pixel, counted through the batch."""
    stride, dilation, scale = layer.stride, layer.dilation, layer.scale
    rest, column = divmod(pixel, (depth.shape[2] + stride - 1) // stride)
    image, row = divmod(rest, (depth.shape[1] + stride - 1) // stride)
    row, column = row * stride, column * stride
    ratio = layer.d0 * focal_ratio[image] / depth[image, row, column]
    radius = dilation * min(max(ratio, np.float32(1 / MAX_SCALE)), np.float32(MAX_SCALE))
    if scale != _BILINEAR:
        radius = np.float32(max(1, int(radius + 0.5))) if scale == _DISCRETE else dilation
    return image, row, column, radius


@numba.njit(inline="always")
def _axis(centre: int, offset: Any, length: int) -> Any:
    """Two neighbours clamped into the image, the second's share, and weights that are 0 outside."""
    whole = np.floor(offset)
    first, share = centre + int(whole), offset - whole
    near = (np.float32(1) - share) * np.float32(0 <= first < length)
    far = share * np.float32(0 <= first + 1 < length)
    low, high = min(max(first, 0), length - 1), min(max(first + 1, 0), length - 1)
    return low, high, share, near, far


@numba.njit(inline="always")
def _decay(power: Any) -> Any:
    """exp(-power) as exactly as FP32 holds it, without the call that would keep a loop scalar."""
    small = np.float64(power) / 256
    return np.float32((1 - small * (1 - small / 2 * (1 - small / 3 * (1 - small / 4)))) ** 256)


@numba.njit(inline="always")
def _locality(layer: Any, step: Any) -> Any:
    """`step` is in units of sigma."""
    if layer.locality in (_GAUSSIAN, _EXPONENTIAL):
        power = step * step if layer.locality == _GAUSSIAN else step
        return _decay(power) if power < 30 else np.float32(0)  # subnormals are slow
    return np.float32(layer.locality != _STEP or step <= 1)


@_compiled
def _plan(depth: Any, focal_ratio: Any, layer: Any, first: int, count: int) -> Any:
    """The four pixels that each tap reads, and their weights, as (taps, 4, `_RUN`).

    Output pixels are the inner loop, so that finding places takes a vector of them at a time.
    """
    (_, height, width), size, depths = depth.shape, layer.kernel_size, depth.ravel()
    pixels = np.empty((size * size, 4, _RUN), np.uint64)
    weights = np.empty((size * size, 4, _RUN), np.float32)
    places, numbers = np.empty((3, _RUN), np.int64), np.empty((5, _RUN), np.float32)
    starts, rows, columns = places[0], places[1], places[2]
    radii, centres, steps = numbers[0], numbers[1], numbers[2]
    below, beside = numbers[3], numbers[4]
    for i in range(count):
        image, rows[i], columns[i], radii[i] = _window(depth, focal_ratio, layer, first + i)
        starts[i], centres[i] = image * height * width, depth[image, rows[i], columns[i]]
    for tap in range(size * size):
        down, across = np.float32(tap // size - size // 2), np.float32(tap % size - size // 2)
        at, share = pixels[tap], weights[tap]
        for i in range(count):
            top, bottom, below[i], upper, lower = _axis(rows[i], radii[i] * down, height)
            left, right, beside[i], near, far = _axis(columns[i], radii[i] * across, width)
            top, bottom = starts[i] + top * width, starts[i] + bottom * width
            at[0, i], at[1, i] = top + left, top + right
            at[2, i], at[3, i] = bottom + left, bottom + right
            share[0, i], share[1, i] = upper * near, upper * far
            share[2, i], share[3, i] = lower * near, lower * far
        for i in range(count if down or across else 0):
            high, low = depths[at[0, i]], depths[at[2, i]]
            high += beside[i] * (depths[at[1, i]] - high)
            low += beside[i] * (depths[at[3, i]] - low)
            steps[i] = high + below[i] * (low - high) - centres[i]
        for i in range(count if down or across else 0):
            locality = _locality(layer, abs(steps[i]) / layer.sigma)
            share[0, i], share[1, i] = locality * share[0, i], locality * share[1, i]
            share[2, i], share[3, i] = locality * share[2, i], locality * share[3, i]
    return pixels, weights


@_compiled
def _gather(x: Any, pixels: Any, weights: Any, first: int, samples: Any) -> None:
    """`first` is where in the plan the samples start."""
    channels, size = x.shape[1], round(math.sqrt(len(pixels)))
    for tap in range(len(pixels)):
        at, share, slot = pixels[tap], weights[tap], tap * channels
        is_level, is_plumb = tap // size == size // 2, tap % size == size // 2
        other = 1 if is_level else 2  # on the centre's row or column, two of the weights are 0
        for index in range(len(samples)):
            i = np.uint64(first + index)  # unsigned indices spare the check for negative ones
            a, b, p, q = at[0, i], at[other, i], share[0, i], share[other, i]
            if is_level or is_plumb:
                for k in range(channels):
                    samples[index, np.uint64(slot + k)] = p * x[a, k] + q * x[b, k]
            else:
                c, d, r, s = at[1, i], at[3, i], share[1, i], share[3, i]
                for k in range(channels):
                    value = p * x[a, k] + q * x[b, k] + r * x[c, k] + s * x[d, k]
                    samples[index, np.uint64(slot + k)] = value


@_compiled
def _scatter_run(gradient: Any, pixels: Any, weights: Any, samples: Any) -> None:
    channels = gradient.shape[1]
    for i in range(len(samples)):
        for tap in range(len(pixels)):
            for corner in range(4):
                pixel, weight = pixels[tap, corner, i], weights[tap, corner, i]
                for k in range(channels if weight else 0):
                    gradient[pixel, k] += weight * samples[i, np.uint64(tap * channels + k)]


@_compiled
def _convolve_run(x: Any, pixels: Any, weights: Any, panels: Any, count: int, y: Any) -> None:
    samples = empty_rows(panels)
    for first in range(0, count, ROWS):
        _gather(x, pixels, weights, first, samples[: count - first])
        multiply(samples, panels, y[first : first + ROWS])


@numba.njit(parallel=True, cache=True)
def _convolve(
    x: Any, depth: Any, focal_ratio: Any, layer: Any, panels: Any, count: int, y: Any
) -> None:
    for run in numba.prange((count + _RUN - 1) // _RUN):
        start = np.int64(run) * _RUN
        length = min(_RUN, count - start)
        pixels, weights = _plan(depth, focal_ratio, layer, start, length)
        _convolve_run(x, pixels, weights, panels, length, y[start:])


@numba.njit(parallel=True, cache=True)
def _sample(x: Any, depth: Any, focal_ratio: Any, layer: Any, first: int, samples: Any) -> None:
    for run in numba.prange((len(samples) + _RUN - 1) // _RUN):
        start = np.int64(run) * _RUN
        part = samples[start : start + _RUN]
        pixels, weights = _plan(depth, focal_ratio, layer, first + start, len(part))
        _gather(x, pixels, weights, 0, part)


@numba.njit(parallel=True, cache=True)
def _scatter(gradient: Any, depth: Any, focal_ratio: Any, layer: Any, samples: Any) -> None:
    count = len(samples) // len(depth)
    for image in numba.prange(len(depth)):  # pixels of one image add to the same places
        end = (np.int64(image) + 1) * count
        for start in range(end - count, end, _RUN):
            part = samples[start : min(start + _RUN, end)]
            pixels, weights = _plan(depth, focal_ratio, layer, start, len(part))
            _scatter_run(gradient, pixels, weights, part)
