"""Changing the size of images, labels and depth, the same way in training and at run time."""

import math
from functools import lru_cache

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of

DENSE = 0.2  # of the pixels; such an image's holes are patches, so a few probes find their rims
_PROBES = 2  # to each side of a cell's centre


def resize_image(image: Array, size: tuple[int, int]) -> Array:
    """Bilinear, after halving while the image is twice too large, so that it does not alias."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        width, height = size_of(image)
        image = cv2.resize(image, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def resize_nearest(image: Array, size: tuple[int, int]) -> Array:
    """For values that must not be blended."""
    if size_of(image) == size:
        return image
    height = len(image)
    if size[1] < 1.5 * height:
        return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
    # Repeating whole rows is a copy, and far quicker than picking each of their pixels again.
    widened = resize_nearest(image, (size[0], height))
    numbers = np.arange(height, dtype=np.int32)[:, None]
    rows = cv2.resize(numbers, (1, size[1]), interpolation=cv2.INTER_NEAREST_EXACT)
    return widened.take(rows.ravel().astype(np.intp), 0)


def nearest_valid(depth: Array, size: tuple[int, int], below: float = math.inf) -> Array:
    """Give each output cell the reading in it that is nearest its centre, or 0 if it has none.

    A reading is a value between 0 and `below`. Averaging would invent surfaces between an edge and
    what lies behind it.
    """
    pixels = depth.ravel()
    cells: Array = pixels.take(_centres(size_of(depth), size))
    empty = np.flatnonzero(~((cells > 0) & (cells < below)))
    if len(empty):
        dense = len(empty) < (1 - DENSE) * cells.size
        row_starts, columns = _windows(size_of(depth), size, dense)
        found = pixels.take(row_starts[empty // size[0]] + columns[empty % size[0]])
        valid = (found > 0) & (found < below)
        first = np.arange(len(empty)), valid.argmax(1)
        cells.ravel()[empty] = np.where(valid[first], found[first], 0)
    return cells


def _centres_along(pixels: int, cells: int) -> Array:
    return ((np.arange(cells) + 0.5) * (pixels / cells)).astype(np.intp)


@lru_cache(maxsize=8)
def _centres(image: tuple[int, int], grid: tuple[int, int]) -> Array:
    """Each cell's central pixel, counted through the image."""
    columns, rows = map(_centres_along, image, grid)
    centres: Array = rows[:, None] * image[0] + columns
    return centres


@lru_cache(maxsize=8)
def _windows(image: tuple[int, int], grid: tuple[int, int], dense: bool) -> tuple[Array, Array]:
    """For each row and each column of cells, its part of the pixels to try, nearest first."""

    def offsets(pixels: int, cells: int) -> Array:
        reach = int(pixels / cells / 2)
        probes = min(reach, _PROBES) if dense else reach
        return np.linspace(-reach, reach, 2 * probes + 1).astype(np.intp)

    across, down = (axis.ravel() for axis in np.meshgrid(*map(offsets, image, grid)))
    nearest_first = np.argsort(across**2 + down**2, kind="stable")
    (width, height), (columns, rows) = image, map(_centres_along, image, grid)
    return (
        (rows[:, None] + down[nearest_first]).clip(0, height - 1) * width,
        (columns[:, None] + across[nearest_first]).clip(0, width - 1),
    )
