"""A labelled frame as the tensors that one training step takes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from depthseg_ros.arrays import size_of
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.geometry.ground import CameraPose, ground_mask, measured_pose
from depthseg_ros.geometry.resampling import nearest_valid, resize_image, resize_nearest
from depthseg_ros.low_light import brightened
from depthseg_ros.training.augmentation import degrade_image, make_view
from depthseg_ros.training.config import Augmentation
from depthseg_ros.training.depth_filler import DepthFiller
from depthseg_ros.training.near_objects import NearObject
from depthseg_ros.training.pasting import Cutout
from depthseg_ros.training.teacher import Teacher

LABEL_SAMPLES = 4  # per side of a cell of logits

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Viewer:
    model: Model
    augmentation: Augmentation
    cutouts: Sequence[Sequence[Cutout]]
    mounted_pose: CameraPose | None
    filler: DepthFiller | None = None
    near_objects: Sequence[NearObject] = ()
    teacher: Teacher | None = None
    teacher_share: float = 1

    def pose_of(self, frame: LabelledFrame) -> CameraPose | None:
        if not self.model.architecture.camera_aware:
            return None
        ground = ground_mask(frame.labels, self.model.classes)
        return measured_pose(frame.depth, frame.camera, ground) or self.mounted_pose

    def view(self, frame: LabelledFrame, view: int, rng: np.random.Generator) -> Batch:
        """View 0 is the frame as it is and view 1 its mirror image; later ones are random."""
        architecture = self.model.architecture
        frame = replace(frame, pose=self.pose_of(frame))
        filled = None
        if self.filler:
            filled = self._seen(self.filler.filled(frame), view, deepcopy(rng))
        frame = self._seen(frame, view, rng)
        taught = (
            {"filled_depth": nearest_valid(filled.depth, architecture.grid_size)} if filled else {}
        )
        if self.teacher:
            taught["taught"] = self.teacher.probabilities(frame, self.teacher_share, rng)
        rgb, poor_share = frame.rgb, self.augmentation.poor_share
        if view >= 2 and poor_share and rng.random() < poor_share:
            rgb = degrade_image(rgb, rng)
        image = resize_image(rgb, architecture.input_size)
        width, height = architecture.logit_size
        depth = nearest_valid(frame.depth, architecture.grid_size)
        arrays = taught | {
            "image": brightened(image) if architecture.brightens else image,
            "labels": resize_nearest(frame.labels, (width * LABEL_SAMPLES, height * LABEL_SAMPLES)),
            "depth": depth,
            "heights": frame.pose.heights(depth, frame.camera) if frame.pose else depth * np.nan,
            "ground": ground_mask(resize_nearest(frame.labels, size_of(depth)), self.model.classes),
            "down": (frame.pose.down if frame.pose else np.full(3, np.nan)).astype(np.float32),
            "camera": frame.camera.network_input(self.model.camera),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _seen(self, frame: LabelledFrame, view: int, rng: np.random.Generator) -> LabelledFrame:
        return make_view(frame, view, self.augmentation, self.cutouts, rng, self.near_objects)
