"""What is done to a dim image before the network sees it, in training and at run time."""

import math

import cv2
import numpy as np

from depthseg_ros.arrays import Array

_LIT = 48  # mean level, from which an image is left as it is
_DARKEST = 2
_BLUR = 0.9  # pixels of sigma for each e-fold of gain


def brightened(image: Array) -> Array:
    """Amplified, and blurred to match: it is the noise of a dim image that hides its scene.

    Both grow smoothly from nothing, so that labels do not jump as the light fades.
    """
    level = sum(cv2.mean(image[::8])) / 3
    if level >= _LIT:
        return image
    gain = _LIT / max(level, _DARKEST)
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), _BLUR * math.log(gain))
    return cv2.convertScaleAbs(smooth, alpha=gain)
