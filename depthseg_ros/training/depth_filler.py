"""Depth to train on where no sensor reached, from a model that has already been trained."""

from dataclasses import replace

from depthseg_ros.arrays import Array
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.depth.anchoring import anchor
from depthseg_ros.segmenter import Segmenter


class DepthFiller:
    """It sees each frame once, as it was taken, so all the views of a frame must agree."""

    def __init__(self, bundle: Bundle) -> None:
        self._segmenter = Segmenter(bundle.folder, precision="fp32")
        self._estimates: dict[bytes, Array] = {}

    def filled(self, frame: LabelledFrame) -> LabelledFrame:
        if (key := frame.digest) not in self._estimates:
            result = self._segmenter.segment(
                frame.rgb, intrinsics=frame.camera, camera_pose=frame.pose
            )
            assert result.grids  # or segmenting without depth would have failed
            self._estimates[key] = result.grids.estimate
        return replace(frame, depth=anchor(self._estimates[key], frame.depth))
