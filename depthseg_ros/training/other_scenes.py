"""A frame's scene from a lower camera, or nearer to a wider lens. Depth and pose follow."""

from dataclasses import replace

import cv2
import numpy as np

from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.geometry.ground import CameraPose
from depthseg_ros.labels import UNLABELLED

_CRACK = 2  # rows; a surface that is only stretched leaves no wider gap


def squashed(frame: LabelledFrame, factor: float) -> LabelledFrame:
    """The same pixels, of a scene that is `factor` times shorter along the optical axis."""
    camera = replace(frame.camera, fx=frame.camera.fx / factor, fy=frame.camera.fy / factor)
    pose = frame.pose
    if pose:
        down = pose.down * (1, 1, factor)
        pose = CameraPose.from_down(pose.height / float(np.linalg.norm(down)), down)
    return replace(frame, camera=camera, depth=frame.depth / np.float32(factor), pose=pose)


def lowered(frame: LabelledFrame, height: float) -> LabelledFrame:
    """From `height` metres above the ground. It needs the pose, and depth at every pixel.

    The camera slides along its own vertical axis, so each pixel keeps its column and its depth.
    What comes into view repeats what is farther beside it, and has neither label nor depth.
    """
    assert frame.pose
    camera, (rows, columns) = frame.camera, np.indices(frame.depth.shape)
    slide = (frame.pose.height - height) / frame.pose.down[1]
    rise = camera.fy * slide / frame.depth
    recentring = float(np.median(rise))  # by the principal point, so the scene stays in view
    new_rows = np.round(rows - rise + recentring).astype(np.intp)

    far_first = np.argsort(-frame.depth, axis=None)
    far_first = far_first[((new_rows >= 0) & (new_rows < camera.height)).ravel()[far_first]]
    source = np.full(frame.depth.shape, -1)
    source[new_rows.ravel()[far_first], columns.ravel()[far_first]] = far_first

    hit = source >= 0
    above = np.maximum.accumulate(np.where(hit, rows, 0))
    below = np.minimum.accumulate(np.where(hit, rows, camera.height - 1)[::-1])[::-1]
    upper, lower = source[above, columns], source[below, columns]
    depth = np.append(frame.depth, np.float32(0))  # for the index -1
    source = np.where(depth[upper] >= depth[lower], upper, lower)
    seen = (below - above <= _CRACK + 1) & (source >= 0)

    rgb = frame.rgb.reshape(-1, 3)[source]
    return LabelledFrame(
        rgb=np.where(seen[..., None], rgb, cv2.blur(rgb, (15, 3))),
        camera=replace(camera, cy=camera.cy + recentring),
        labels=np.where(seen, frame.labels.ravel()[source], np.uint8(UNLABELLED)),
        depth=depth[source] * seen,
        pose=frame.pose._replace(height=height),
    )
