"""Dense depth from sparse or holed measurements and an estimate of the scene's shape."""

import cv2
import numpy as np

from depthseg_ros.sensors.arrays import Array, size_of

# How much the next coarser level counts, in units of a fully measured neighbourhood.
_COARSE_WEIGHT = np.float32(0.002)


def anchor(estimate: Array, measured: Array) -> Array:
    """Keep every reading, and fill the rest with the estimate, rescaled to the readings nearby.

    `estimate` is dense and of any size; `measured` is 0 where there is no reading.
    """
    known = measured > 0
    if known.all():
        return measured
    # Inverse depth is linear across a plane, so it is what gets interpolated.
    nearness = cv2.resize(1 / estimate, size_of(measured), interpolation=cv2.INTER_LINEAR)
    if not known.any():
        return np.reciprocal(nearness)
    log_scale = np.log(measured * nearness, out=np.zeros_like(measured), where=known)
    filled = np.exp(_spread(log_scale, known.astype(np.float32))) / nearness
    return np.where(known, measured, filled)


def _spread(total: Array, weight: Array) -> Array:
    """The local mean `total / weight`, taken from further away wherever `weight` is scarce."""
    if max(total.shape) <= 2:
        return np.full_like(total, total.sum() / weight.sum())
    coarse = cv2.pyrUp(_spread(cv2.pyrDown(total), cv2.pyrDown(weight)), dstsize=size_of(total))
    total, weight = cv2.GaussianBlur(total, (7, 3), 0), cv2.GaussianBlur(weight, (7, 3), 0)
    mean: Array = (total + _COARSE_WEIGHT * coarse) / (weight + _COARSE_WEIGHT)
    return mean
