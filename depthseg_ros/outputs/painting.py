"""Labels as pictures."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.outputs.object_messages import NamedThing
from depthseg_ros.parameters import OutputParameters

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_WHITE = (255, 255, 255)
_NAMED_SHARE = 0.008  # of the image
_NAMING_ROWS = 120  # are enough to find a place for each name


def colourise(labels: Array, palette: Array) -> Array:
    """RGB with exactly one colour per class, and black where unlabelled."""
    table = np.zeros((256, 1, 3), np.uint8)
    table[: len(palette), 0] = palette
    return cv2.applyColorMap(labels, table)


def overlay(rgb: Array, colours: Array, opacity: float = OutputParameters.overlay_opacity) -> Array:
    return cv2.addWeighted(rgb, 1 - opacity, colours, opacity, 0)


def colourise_depth(depth: Array, near: float, far: float) -> Array:
    """Red is near and blue far, on a log scale; black has no reading."""
    nearness = np.log(far / np.fmax(depth, near).clip(max=far)) / math.log(far / near)
    bgr = cv2.applyColorMap((255 * nearness).astype(np.uint8), cv2.COLORMAP_TURBO)
    return cv2.copyTo(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), (depth > 0).view(np.uint8))


def with_names(picture: Array, labels: Array, names: Sequence[str]) -> Array:
    """A copy with each sizeable class named in the middle of its largest part."""
    named, step = picture.copy(), max(1, min(labels.shape) // _NAMING_ROWS)
    labels = labels[::step, ::step]
    shares = np.bincount(labels.ravel(), minlength=len(names))[: len(names)] / labels.size
    for label in np.flatnonzero(shares > _NAMED_SHARE).tolist():
        region = np.pad(labels == label, 1).view(np.uint8)
        *_, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(region, cv2.DIST_L2, 3))
        _write(named, names[label], (step * x, step * y), centred=True)
    return named


def draw_objects(picture: Array, objects: Sequence[NamedThing]) -> None:
    """Outline each, and caption it with its class, id and distance. The nearest end up on top."""
    size = size_of(picture) * 2
    thickness = max(1, round(3 * _text_scale(picture)))
    corners = [np.multiply(named.thing.bounds, size).astype(int).tolist() for named in objects]
    for named, (left, top, right, bottom) in zip(objects, corners, strict=True):
        light = [(channel + 255) // 2 for channel in named.colour]
        cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), light, thickness)
    for named, (left, top, _, _) in zip(objects[::-1], corners[::-1], strict=True):
        _write(picture, named.caption, (left, top), centred=False)


def _text_scale(picture: Array) -> float:
    return max(0.4, min(size_of(picture)) / 1100)


def _write(picture: Array, text: str, at: Sequence[int], *, centred: bool) -> None:
    """White on a darkened patch, moved as far as it takes to stay inside the picture."""
    scale, (columns, rows), (x, y) = _text_scale(picture), size_of(picture), at
    (width, height), descent = cv2.getTextSize(text, _FONT, scale, 1)
    box_width, box_height = width + 4, height + descent + 2
    left = max(0, min(x - centred * box_width // 2, columns - box_width))
    top = max(0, min(y - centred * box_height // 2, rows - box_height))
    picture[top : top + box_height, left : left + box_width] //= 4
    cv2.putText(picture, text, (left + 2, top + height + 1), _FONT, scale, _WHITE, 1, cv2.LINE_AA)
