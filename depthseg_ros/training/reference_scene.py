"""A drawn scene for a bundle's reference, so that no training image leaves with the bundle."""

from dataclasses import replace

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.geometry.resampling import nearest_valid, resize_nearest

_ZOOM = 1.2  # so that a back end cannot ignore the focal ratio
_GRAINS, _CONTRAST = (3, 7, 28), 0.07  # pixels; of each


def reference_inputs(model: Model) -> dict[str, Array]:
    """A floor, a wall and three boxes, at depths that give every layer windows of many sizes."""
    width, height = model.architecture.input_size
    image = np.full((height, width, 3), (205, 200, 190), np.uint8)
    image[height // 2 :] = (110, 95, 85)
    below_horizon = np.linspace(-1, 1, height).clip(0.1)[:, None].repeat(width, 1)
    depth = (0.5 * model.architecture.d0 / below_horizon).astype(np.float32)
    for left, bottom, colour in (
        (0.1, 0.6, (40, 110, 50)),
        (0.65, 0.7, (150, 40, 35)),
        (0.35, 0.9, (50, 60, 140)),
    ):
        first = int(left * width), int((bottom - 0.35) * height)
        last = int((left + 0.22) * width), int(bottom * height)
        cv2.rectangle(image, first, last, colour, cv2.FILLED)
        cv2.rectangle(depth, first, last, (float(depth[last[::-1]]),), cv2.FILLED)
    cells = nearest_valid(depth, model.architecture.grid_size)
    camera = model.camera
    longer_lens = replace(camera, fx=_ZOOM * camera.fx, fy=_ZOOM * camera.fy)
    return {
        "image": _textured(image),
        "depth": cells.clip(*model.architecture.depth_range),
        "measured": np.ones_like(cells),
        "camera": longer_lens.network_input(camera),
    }


def _textured(image: Array) -> Array:
    """On flat colour a network only guesses, and rounding to int8 tips its guess."""
    rng, (width, height) = np.random.default_rng(0), size_of(image)
    grains = (rng.standard_normal((height // grain + 1, width // grain + 1)) for grain in _GRAINS)
    shade = sum(resize_nearest(grain, (width, height)) for grain in grains)
    textured: Array = image * (1 + _CONTRAST * np.atleast_3d(shade))
    return textured.clip(0, 255).astype(np.uint8)
