"""Distillation: a better model's class probabilities for each view that is trained on."""

import cv2
import numpy as np
import torch

from depthseg_ros.arrays import Array
from depthseg_ros.backends import open_backend
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.depth.estimate_channels import EstimateChannel
from depthseg_ros.depth.fusion import fuse
from depthseg_ros.errors import InputError
from depthseg_ros.geometry.resampling import nearest_valid, resize_image
from depthseg_ros.labels import canonical
from depthseg_ros.low_light import brightened


class Teacher:
    """It runs as on a robot, and sees each view in good light and with all the depth there is."""

    def __init__(self, bundle: Bundle, student: Model) -> None:
        self._model, self._student = bundle.model, student
        same_classes = list(map(canonical, self._model.classes)) == list(
            map(canonical, student.classes)
        )
        if not same_classes or not self._model.architecture.has_segmenter:
            raise InputError(
                f"teacher: {self._model.name} does not label the classes of {student.name}"
            )
        _, self._backend = open_backend(bundle, "auto", "auto", torch.get_num_threads())

    def probabilities(self, view: LabelledFrame, share: float, rng: np.random.Generator) -> Array:
        """(H, W, classes) on the student's logit grid; all 0 but for `share` of the views."""
        width, height = self._student.architecture.logit_size
        if rng.random() >= share:
            return np.zeros((height, width, len(self._student.classes)), np.float32)
        return cv2.resize(self._label(view), (width, height)).reshape(height, width, -1)

    def _label(self, view: LabelledFrame) -> Array:
        architecture, lens = self._model.architecture, view.camera.network_input(self._model.camera)
        image = resize_image(view.rgb, architecture.input_size)
        channels = self._backend.encode(
            brightened(image) if architecture.brightens else image, lens
        )
        estimate = channels[EstimateChannel.DEPTH] * view.camera.focal_ratio(self._model.camera)
        sensed = nearest_valid(view.depth, architecture.grid_size)
        depth = fuse(estimate, sensed, architecture.depth_range)
        labelled = self._backend.segment(depth, (sensed > 0).astype(np.float32), lens)
        assert labelled.probabilities is not None
        return labelled.probabilities
