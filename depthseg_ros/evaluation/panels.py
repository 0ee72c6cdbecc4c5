"""One scored frame as three pictures, laid out for the page or for the video."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.evaluation.legend import WIDTH, Legend
from depthseg_ros.geometry.resampling import nearest_valid, resize_image, resize_nearest
from depthseg_ros.outputs import painting

_PAGE_PANEL_WIDTH = 520
_TALLEST = 720
_WIDE = 2  # times as wide as high


class Panels(NamedTuple):
    labels: Array
    reference: Array  # the ground truth, or else the sensor's readings, or else the bare image
    depth: Array

    def side_by_side(self) -> Array:
        width, height = size_of(self.labels)
        size = _PAGE_PANEL_WIDTH, max(1, _PAGE_PANEL_WIDTH * height // width)
        return np.hstack([resize_image(panel, size) for panel in self])

    def for_video(self, legend: Legend) -> Array:
        """The labels large, the other two at half the size, and the legend below."""
        width, height = size_of(self.labels)
        is_wide = width >= _WIDE * height
        scale = WIDTH / width if is_wide else min(2 / 3 * WIDTH / width, _TALLEST / height)
        across, down = max(1, int(scale * width / 2)), max(1, int(scale * height / 2))
        large = resize_image(self.labels, (2 * across, 2 * down))
        small = [resize_image(panel, (across, down)) for panel in (self.reference, self.depth)]
        if is_wide:
            panels = np.vstack([large, np.hstack(small)])
        else:
            panels = np.hstack([large, np.vstack(small)])
        spare = WIDTH - panels.shape[1]
        centred = np.pad(panels, ((0, 0), (spare // 2, spare - spare // 2), (0, 0)))
        return np.vstack([centred, legend.classes_picture, legend.depth_picture])


def paint_panels(
    rgb: Array,
    legend: Legend,
    *,
    labels: Array,
    depth: Array,
    truth: Array | None,
    readings: Array | None,
) -> Panels:
    def over_the_image(classes: Array) -> Array:
        classes = resize_nearest(classes, size)
        overlay = painting.overlay(rgb, painting.colourise(classes, legend.palette))
        return painting.with_names(overlay, classes, list(legend.names))

    width, height = size = size_of(rgb)
    if (shrink := math.ceil(max(width / WIDTH, height / _TALLEST))) > 1:  # none is shown larger
        size = math.ceil(width / shrink), math.ceil(height / shrink)
        rgb, depth = resize_image(rgb, size), resize_nearest(depth, size)
        readings = None if readings is None else nearest_valid(readings, size)
    near, far = legend.depth_range
    reference = rgb
    if truth is not None:
        reference = over_the_image(truth)
    elif readings is not None:
        dots = cv2.dilate(readings, np.ones((2, 2), np.uint8))
        reference = np.where(dots[..., None] > 0, painting.colourise_depth(dots, near, far), rgb)
    return Panels(over_the_image(labels), reference, painting.colourise_depth(depth, near, far))
