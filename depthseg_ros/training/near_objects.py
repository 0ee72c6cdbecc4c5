"""Objects brought so near that their foot leaves the image, as vehicles are in dense traffic.

Recordings hold few, so a model learns that nothing is nearer than the lowest ground it sees.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.labels import UNLABELLED

_SHARE = 0.4  # of random views
_LOWEST = 0.13  # of the image's height; a smaller object would be all blur
_FOOT = (1.0, 2.2)  # how far below the horizon it lands, where 1 is the image's lower edge
_LARGEST_ZOOM = 4.5
_MARGIN = 3  # pixels along its outline, whose depth may be the background's


class NearObject(NamedTuple):
    rgb: Array
    labels: Array  # 255 around the object
    depth: Array
    below_horizon: float  # rows from the principal point down to its foot


def collect_near_objects(
    frames: Iterable[LabelledFrame], classes: Sequence[int]
) -> list[NearObject]:
    """The large ones that no border cuts. The frames have depth everywhere."""
    found = []
    for frame in frames:
        camera, wanted = frame.camera, np.isin(frame.labels, classes).astype(np.uint8)
        count, parts, boxes, _ = cv2.connectedComponentsWithStats(wanted)
        for part in range(1, count):
            left, top, width, height, _ = boxes[part].tolist()
            is_whole = min(left, top, camera.width - left - width, camera.height - top - height) > 0
            below_horizon = top + height - camera.cy
            can_reach = _LARGEST_ZOOM * below_horizon > camera.height - camera.cy
            if is_whole and can_reach and height >= _LOWEST * camera.height:
                box = np.s_[top : top + height, left : left + width]
                labels = np.where(parts[box] == part, frame.labels[box], np.uint8(UNLABELLED))
                depth = cv2.erode(frame.depth[box], np.ones((2 * _MARGIN + 1,) * 2, np.uint8))
                found.append(NearObject(frame.rgb[box].copy(), labels, depth, below_horizon))
    return found


def with_near_object(
    frame: LabelledFrame, objects: Sequence[NearObject], rng: np.random.Generator
) -> LabelledFrame:
    """Magnified about the horizon, an object is as many times nearer and still on the ground."""
    if rng.random() > _SHARE:
        return frame
    camera, chosen = frame.camera, objects[int(rng.integers(len(objects)))]
    foot = rng.uniform(*_FOOT) * (camera.height - camera.cy)
    zoom = min(foot / chosen.below_horizon, _LARGEST_ZOOM)
    width, height = size_of(chosen.rgb)
    across = zoom * rng.choice([1, -1])
    left = rng.uniform(0, camera.width) - across * width / 2
    top = camera.cy + zoom * (chosen.below_horizon - height)

    def placed(image: Array, interpolation: int, outside: int = 0) -> Array:
        matrix = np.array([[across, 0, left], [0, zoom, top]])
        return cv2.warpAffine(image, matrix, camera.size, flags=interpolation, borderValue=outside)

    labels = placed(chosen.labels, cv2.INTER_NEAREST, UNLABELLED)
    inside = labels != UNLABELLED
    alpha = cv2.blur(inside.astype(np.float32), (3, 3))
    depth = placed(chosen.depth, cv2.INTER_NEAREST) / np.float32(zoom)
    return replace(
        frame,
        rgb=cv2.blendLinear(placed(chosen.rgb, cv2.INTER_CUBIC), frame.rgb, alpha, 1 - alpha),
        labels=np.where(inside, labels, frame.labels),
        depth=np.where(inside & (frame.depth > 0), depth, frame.depth),
    )
