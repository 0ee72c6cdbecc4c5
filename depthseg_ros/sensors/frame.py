"""One camera image and whatever else is known about that moment."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from depthseg_ros.sensors.arrays import Array
from depthseg_ros.sensors.camera import Camera
from depthseg_ros.sensors.ground import CameraPose
from depthseg_ros.sensors.messages import Message, Role


@dataclass(frozen=True)
class LabelledFrame:
    """A frame of a dataset."""

    rgb: Array
    camera: Camera
    labels: Array  # class indices; 255 where unlabelled
    depth: Array  # metres; 0 where there is no reading
    pose: CameraPose | None = None

    @cached_property
    def digest(self) -> bytes:
        arrays = (array.tobytes() for array in (self.rgb, self.labels, self.depth))
        return hashlib.sha256(b"".join([repr(self.camera).encode(), *arrays])).digest()


@dataclass(frozen=True)
class Frame:
    """What `Segmenter.segment` takes, and why any sensor that was heard is missing from it."""

    rgb: Array
    camera: Camera | None = None
    depth: Array | None = None
    points: Array | None = None
    problems: Mapping[str, str] = field(default_factory=dict)  # by input topic
    used: Mapping[Role, Message] = field(default_factory=dict)  # the messages beside the image
    pose: CameraPose | None = None
