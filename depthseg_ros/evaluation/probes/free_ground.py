"""A stretch of free ground in a frame, and putting things on it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from depthseg_ros.arrays import Array
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.evaluation.probes.estimators import Estimator
from depthseg_ros.evaluation.probes.scenes import Prop
from depthseg_ros.geometry.resampling import resize_nearest

_NEAREST_FOOT = 0.92  # of the image's height
_LEAST_REACH = 1.3


class Placed(NamedTuple):
    """Both have the frame's size."""

    rgb: Array
    mask: Array


@dataclass(frozen=True)
class FreeGround:
    """Distances are relative: 1 is the nearest, and the ground is free up to `reach`."""

    frame: LabelledFrame
    empty_depth: Array
    horizon: float
    column: int
    reach: float

    @classmethod
    def find(
        cls, frame: LabelledFrame, depth: Array, ground: Array, horizon: float
    ) -> "FreeGround | None":
        width, nearest = frame.camera.width, round(_NEAREST_FOOT * frame.camera.height)
        wide: Array = cv2.erode(ground.view(np.uint8), np.ones((1, width // 16 | 1), np.uint8))
        free_rows = wide[nearest::-1, width // 4 : -width // 4].cumprod(0).sum(0)
        column = width // 4 + int(np.median(np.flatnonzero(free_rows == free_rows.max())))
        reach = (nearest - horizon) / max(nearest - int(free_rows.max()) - horizon, 1)
        return cls(frame, depth, horizon, column, reach) if reach >= _LEAST_REACH else None

    def below_horizon(self, distance: float) -> float:
        return (round(_NEAREST_FOOT * self.frame.camera.height) - self.horizon) / distance

    def foot(self, distance: float) -> int:
        return round(self.horizon + self.below_horizon(distance))

    def place(self, thing: Prop, position: float, size: float) -> Placed:
        """The thing standing at one distance, and as large as it looks at another."""
        scale = thing.size * self.below_horizon(size) / len(thing.rgb)
        width, height = (max(2, round(length * scale)) for length in thing.mask.shape[::-1])
        shift = np.array([[1, 0, self.column - width // 2], [0, 1, self.foot(position) - height]])
        rgb, mask = (
            cv2.warpAffine(image, shift.astype(float), self.frame.camera.size)
            for image in (
                cv2.resize(thing.rgb, (width, height), interpolation=cv2.INTER_AREA),
                resize_nearest(thing.mask.view(np.uint8), (width, height)),
            )
        )
        return Placed(rgb, mask > 0)

    def estimate(self, estimator: Estimator, placed: Placed) -> tuple[Array, Array]:
        """The frame with the thing in it, and its depth. The pose is withheld."""
        rgb = np.where(placed.mask[..., None], placed.rgb, self.frame.rgb)
        return rgb, estimator(rgb, self.frame.camera, None)
