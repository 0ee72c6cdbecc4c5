"""Finding what shows nothing: a covered lens, or the black border around a fisheye's circle."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of

# Levels are those of an 8-bit image.
_THUMBNAIL = (32, 24)
_PLAINLY_A_SCENE = 12.0  # of structure
_FAINTEST_STRUCTURE = 0.12
_STRONGEST_NOISE = 4.0  # that is left once a block's pixels are averaged
_CHANCE_STRUCTURE = 0.3  # as a share of all detail, which chance or compression may give noise
_CHANCE_LINES = 0.5  # the same, along rows and columns, where compression's blocks lie too
_DARK, _BRIGHT = 32, 240
_EVEN = 0.3  # spread of a picture that not even a lit wall is as even as
_SKIN_GLOW, _SKIN_STRUCTURE = 2.5, 2.0  # of light through a finger: red over green; at most
_BORDER_LEVEL, _BORDER_CONTRAST = 20, 0.2  # at most, and as a share of the lit part's level
_LEAST_RIM = 0.2  # of the image's perimeter
_BORDER_SPREAD = 3.0
_JET_BLACK = 8


class _Detail(NamedTuple):
    """How far a thumbnail departs from smooth shading."""

    total: float
    structure: float  # what diagonal neighbours share, as noise and a sensor's stripes do not


def blank_mask(image: Array) -> Array | None:
    """The pixels of an RGB image that show nothing, or None if all of it shows something."""
    glance = cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_NEAREST)
    if _detail(glance).structure < _PLAINLY_A_SCENE and _is_covered(image):
        return np.ones(image.shape[:2], bool)
    green = _rim(image[..., 1])
    is_dark_around = np.count_nonzero(green <= _BORDER_LEVEL) >= _LEAST_RIM * len(green)
    return _black_border(image) if is_dark_around else None


def _detail(thumbnail: Array) -> _Detail:
    rest, width = _unshaded(thumbnail), _THUMBNAIL[0]
    return _Detail(total=_shared(rest, 0), structure=_shared(rest, width - 1, width + 1))


def _has_lines(thumbnail: Array) -> bool:
    """Shelves share little diagonally. Unlike a sensor's stripes, they end within the image."""
    rest = _unshaded(thumbnail)
    rest -= rest.mean(0) + rest.mean(1, keepdims=True)
    lines = _shared(rest, 1, _THUMBNAIL[0])
    return lines > max(_FAINTEST_STRUCTURE, _CHANCE_LINES * _shared(rest, 0))


def _unshaded(thumbnail: Array) -> Array:
    grey, shading = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY).astype(np.float32), _shading()
    rest: Array = grey - (grey.ravel() @ shading @ shading.T).reshape(grey.shape)
    return rest


def _shared(levels: Array, *steps: int) -> float:
    """The deviation that pixels have in common with those so many steps on."""
    values = levels.ravel()
    products = sum(float(values[step:] @ values[: values.size - step]) for step in steps)
    return math.sqrt(max(products, 0) / len(steps) / values.size)


@lru_cache(maxsize=1)
def _shading() -> Array:
    """An orthonormal basis of polynomials up to the fourth degree: vignetting and stray light."""
    x, y = np.meshgrid(*(np.linspace(-1, 1, length) for length in _THUMBNAIL))
    terms = [(x**a * y**b).ravel() for a in range(5) for b in range(5 - a)]
    return np.linalg.qr(np.column_stack(terms))[0].astype(np.float32)


def _is_covered(image: Array) -> bool:
    thumbnail = cv2.resize(image.astype(np.float32), _THUMBNAIL, interpolation=cv2.INTER_AREA)
    total, structure = _detail(thumbnail)
    red, green, blue = thumbnail.mean((0, 1)).tolist()
    if red > _SKIN_GLOW * max(green, blue, 8):
        return structure < _SKIN_STRUCTURE
    if total > _STRONGEST_NOISE or structure > max(_FAINTEST_STRUCTURE, _CHANCE_STRUCTURE * total):
        return False
    if _has_lines(thumbnail):
        return False
    # A close wall has no structure either, but it is lit, and never quite evenly.
    shading = thumbnail.mean(2).ravel() @ _shading()[:, 1:]
    is_even = float(np.linalg.norm(shading)) / thumbnail[..., 0].size ** 0.5 < _EVEN
    return is_even or not _DARK < (red + green + blue) / 3 < _BRIGHT


def _rim(image: Array) -> Array:
    return np.concatenate([image[0, ::4], image[-1, ::4], image[::4, 0], image[::4, -1]])


def _black_border(image: Array) -> Array | None:
    """Even, black areas along a good part of the rim, around a picture that is well lit."""
    size = max(1, image.shape[1] // 2), max(1, image.shape[0] // 2)
    red, green, blue = cv2.split(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR))
    level = cv2.blur(cv2.max(cv2.max(red, green), blue), (3, 3))
    darkest = min(_BORDER_LEVEL, _BORDER_CONTRAST * float(np.quantile(level[::4, ::4], 0.8)))
    rim = _rim(level)
    if np.count_nonzero(rim <= darkest) < _LEAST_RIM * len(rim):
        return None
    low, usual = np.quantile(rim[rim <= darkest], (0.1, 0.5)).tolist()
    darkest = min(darkest, usual + 3 * (usual - low) + 2)  # the border's own level, and its noise
    _, parts = cv2.connectedComponents((level <= darkest).view(np.uint8), connectivity=4)
    on_rim = np.bincount(_rim(parts), minlength=2)
    on_rim[0] = 0  # the lit part
    border: Array = np.zeros(level.shape, np.uint8)
    for part in np.flatnonzero(on_rim > 0.02 * len(_rim(parts))):
        area = (parts == part).view(np.uint8)
        inside = cv2.erode(area, np.ones((5, 5), np.uint8))
        if cv2.countNonZero(inside) and cv2.meanStdDev(level, mask=inside)[1] < _BORDER_SPREAD:
            border |= area
    if not _frames_the_picture(border, is_jet_black=usual <= _JET_BLACK):
        return None
    border = cv2.dilate(border, np.ones((3, 3), np.uint8))  # what the blur took from its edge
    return cv2.resize(border, size_of(image), interpolation=cv2.INTER_NEAREST) > 0


def _frames_the_picture(border: Array, *, is_jet_black: bool) -> bool:
    """A black thing in the scene may touch the rim too, but seldom in all four corners."""
    sides = border[0], border[-1], border[:, 0], border[:, -1]
    if all(side[0] and side[-1] for side in sides):
        return True
    is_much_of_the_rim = any(s.mean() > 0.95 for s in sides) or _rim(border).mean() > 0.6
    return is_jet_black and bool(is_much_of_the_rim)
