"""Whether the same pixels get the same depth from a camera of another shape."""

import numpy as np

from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.evaluation.probes.camera_pose import LENS, POSE
from depthseg_ros.evaluation.probes.estimators import Estimator
from depthseg_ros.evaluation.probes.findings import Finding
from depthseg_ros.evaluation.probes.scenes import Scenes

SHAPES = {"16:9": 16 / 9, "4:3": 4 / 3, "3:4": 3 / 4, "9:16": 9 / 16}


class CameraShapes:
    """Each view is the largest central window of its shape, compared with the whole frame."""

    def __init__(self, scenes: Scenes) -> None:
        self._scenes = scenes
        self.finding = Finding(
            "The camera's shape", "window", "median change (%); above 0 is farther", lambda _: 0
        )

    def run(self, estimator: Estimator, frame: LabelledFrame) -> None:
        solid = ~self._scenes.mask(frame.labels, "sky")
        poses = {LENS: None, POSE: frame.pose} if frame.pose else {LENS: None}
        for series, pose in poses.items():
            whole = estimator(frame.rgb, frame.camera, pose)
            for name, shape in SHAPES.items():
                camera, box = frame.camera.centre(_largest_window(frame.camera.size, shape))
                rgb = np.ascontiguousarray(frame.rgb[box])
                depth = estimator(rgb, camera, pose)
                self.finding.show(name, rgb, depth, whole)
                if (ratios := (depth / whole[box])[solid[box]]).size:
                    self.finding.add(series, name, 100 * (float(np.median(ratios)) - 1))


def _largest_window(size: tuple[int, int], shape: float) -> tuple[int, int]:
    width, height = size
    return min(width, round(height * shape)), min(height, round(width / shape))
