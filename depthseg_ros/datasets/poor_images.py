"""An image as a camera takes it in poor light, or while it moves."""

import cv2
import numpy as np

from depthseg_ros.arrays import Array


def darkened(rgb: Array, light: float, noise: float, rng: np.random.Generator) -> Array:
    """With the share `light` of its levels, and Gaussian `noise` of so many grey levels."""
    levels = rgb * np.float32(light) + noise * rng.standard_normal(rgb.shape, np.float32)
    dark: Array = levels.round().clip(0, 255).astype(np.uint8)
    return dark


def motion_blurred(rgb: Array, length: int, angle: float = 0) -> Array:
    """Smeared along a line of an odd number of pixels, at `angle` degrees from the rows."""
    line, middle = np.zeros((length, length), np.float32), length // 2
    line[middle] = 1
    kernel = cv2.warpAffine(line, cv2.getRotationMatrix2D((middle, middle), angle, 1), line.shape)
    return cv2.filter2D(rgb, -1, kernel / kernel.sum())
