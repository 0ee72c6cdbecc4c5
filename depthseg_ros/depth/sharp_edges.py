"""Labels that end where depth does: upsampling with 3DN-Conv's locality (Chen et al. 2019, Eq. 7).

A back end interpolates class probabilities within each *square* of four neighbouring cells. Where
a square holds both a border between classes and a step in depth, that is done again here, and each
cell counts for a pixel only as far as their depths agree.
"""

from functools import cache

import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.depth.readings import DepthImage
from depthseg_ros.geometry.resampling import DENSE

_SIGMA = 0.1  # of log depth
_LEAST_LOCALITY = 0.1  # so that a pixel like none of its cells, or with no reading, stays as it is
_LEAST_STEP = 1.08  # between the nearest and the farthest cell of a square
_LEAST_PIXELS = 2  # of the depth image, along a cell; a coarser one would make borders jagged
_NEAREST = np.float32(1e-6)  # metres; stands for no reading
_FAR_APART = np.float32(20)  # in squared sigmas; beyond it, exp is slow and as good as 0


def sharpen(
    labels: Array, confidence: Array, *, probabilities: Array, cell_depth: Array, depth: DepthImage
) -> None:
    """Change a back end's `labels` and `confidence` in place.

    `probabilities` is (H, W, classes) and `cell_depth` (H, W), in metres and all positive.
    """
    height, width, classes = probabilities.shape
    if depth.size[0] < _LEAST_PIXELS * width or depth.density < DENSE:
        return
    scale = len(labels) // height
    winners = probabilities.argmax(2).astype(np.uint8)
    rows, columns = _squares_on_edges(winners, cell_depth)
    cells = (rows * width + columns)[:, None] + np.array([0, 1, width, width + 1])

    along = scale // 2 + np.arange(scale)
    pixel_rows, pixel_columns = rows[:, None] * scale + along, columns[:, None] * scale + along
    metres = depth.at(pixel_rows, pixel_columns, size_of(labels))
    weights = _locality(metres.reshape(len(cells), scale * scale), cell_depth.take(cells))
    weights *= _bilinear_weights(scale)

    candidates = winners.take(cells)
    at_corners = probabilities.take(cells[:, None, :] * classes + candidates[:, :, None])
    best, score = _best_of(candidates, at_corners @ weights)
    level = np.minimum(256 * score / weights.sum(1), 255)
    _squares(labels, scale)[rows, columns] = best.reshape(metres.shape)
    _squares(confidence, scale)[rows, columns] = level.astype(np.uint8).reshape(metres.shape)


def _squares_on_edges(winners: Array, cell_depth: Array) -> tuple[Array, ...]:
    """The row and the column of each one's first cell."""
    classes, depths = _corners(winners), _corners(cell_depth)
    has_border = classes.max(0) != classes.min(0)
    return np.nonzero(has_border & (depths.max(0) > _LEAST_STEP * depths.min(0)))


def _corners(grid: Array) -> Array:
    return np.array([grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]])


def _locality(pixel_depth: Array, corner_depth: Array) -> Array:
    """(squares, corners, pixels). Steps are relative, so one sigma serves rooms and streets."""
    pixels, corners = (
        np.log(np.maximum(x, _NEAREST)) / _SIGMA for x in (pixel_depth, corner_depth)
    )
    steps = pixels[:, None, :] - corners[:, :, None]
    locality: Array = np.exp(-np.minimum(steps * steps, _FAR_APART)) + _LEAST_LOCALITY
    return locality


@cache
def _bilinear_weights(scale: int) -> Array:
    """(corners, pixels)."""
    far = (np.arange(scale, dtype=np.float32) + 0.5) / scale
    sides = np.stack([1 - far, far])
    return np.kron(sides, sides)


def _best_of(candidates: Array, scores: Array) -> tuple[Array, Array]:
    """Each pixel's best class and its score, from (squares, 4) and (squares, 4, pixels)."""
    # Positive floats sort as their bits do. With the class in the lowest, one maximum finds both.
    packed = scores.view(np.int32)
    packed &= ~0xFF
    packed |= candidates.astype(np.int32)[:, :, None]
    best = packed.max(1)
    return best.astype(np.uint8), best.view(np.float32)


def _squares(image: Array, scale: int) -> Array:
    """A view of the pixels between the cells' centres, as (H - 1, W - 1, scale, scale)."""
    margin = scale // 2
    inner = image[margin:-margin, margin:-margin]
    return inner.reshape(len(inner) // scale, scale, -1, scale).swapaxes(1, 2)
