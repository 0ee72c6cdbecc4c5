"""One frame through the network, with no memory of any other."""

import logging
import threading
import time
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.backends import open_backend
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.classes import ClassChoice, Classes
from depthseg_ros.depth.estimate_channels import EstimateChannel
from depthseg_ros.depth.fusion import Grids, fuse
from depthseg_ros.depth.posed_depth import posed_depth
from depthseg_ros.depth.sharp_edges import sharpen
from depthseg_ros.errors import BackendError, InputError, NoDepthError
from depthseg_ros.frame import Frame
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.geometry.quarter_turns import turn_camera, turn_pose
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.low_light import brightened
from depthseg_ros.memory.camera_memory import CameraMemory
from depthseg_ros.objects.rules import SceneRules
from depthseg_ros.parameters import StreamParameters
from depthseg_ros.result import Segmentation
from depthseg_ros.stream import Stream
from depthseg_ros.view import View, resize_mask

log = logging.getLogger(__name__)

_DEFAULTS = StreamParameters()


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        now = time.perf_counter()
        self.laps[name], self._last = now - self._last, now


class Segmenter:
    """Labels images with a shipped model, given by name, or with the bundle in a folder.

    `backend` is auto, tensorrt, openvino or torch, and `precision` auto, int8, fp16 or fp32.
    `threads` limits the CPU back end; 0 uses every core. `classes` groups the model's classes into
    your own. Calls from threads take turns.
    """

    def __init__(
        self,
        model: str | Path = "indoor",
        backend: str = "auto",
        *,
        precision: str = "auto",
        threads: int = 0,
        plugin: bool = True,
        classes: ClassChoice = None,
        confidence_threshold: float = 0.0,
    ) -> None:
        self.confidence_threshold = confidence_threshold
        bundle = Bundle(model)
        self.model = bundle.model
        self.classes = Classes(self.model, classes)
        self.class_names, self.palette = self.classes.names, self.classes.palette
        self._rules = SceneRules.for_classes(self.classes.members, _DEFAULTS)
        self.backend, self._backend = open_backend(
            bundle, backend, precision, threads, plugin=plugin
        )
        log.info("running %s on %s", self.model.name, self.backend)
        if not self.model.architecture.estimator:
            log.info(
                "%s has no depth estimate: it gives depth only where measured", self.model.name
            )
        self._close = weakref.finalize(self, self._backend.close)
        self._lock = threading.Lock()

    @property
    def confidence_threshold(self) -> float:
        """Pixels whose label is less probable than this, from 0 to 1, become 255."""
        return self._threshold

    @confidence_threshold.setter
    def confidence_threshold(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise InputError(f"confidence_threshold must be between 0 and 1, not {value}")
        self._threshold = value

    def segment(
        self,
        rgb: Array,
        depth: Array | None = None,
        intrinsics: Array | Camera | None = None,
        points: Array | None = None,
        camera_pose: Sequence[float] | None = None,
        *,
        depth_scale: float = 1.0,
    ) -> Segmentation:
        """Label one uint8 HxWx3 RGB image.

        `depth` is float32 metres, registered to the image, at any resolution. `intrinsics` is the
        3x3 camera matrix; without it the training camera is assumed. `points` is Nx3 in the
        optical frame, used where depth has few readings. `camera_pose` is metres above the ground,
        then pitch (positive looks down) and roll in radians; it corrects the estimate.
        `depth_scale` multiplies the estimate.
        """
        if not 0 < depth_scale < np.inf:
            raise InputError(f"depth_scale must be positive, not {depth_scale}")
        frame = Frame.from_arrays(rgb, depth, intrinsics, points, camera_pose)
        memory = self._no_memory()
        memory.learnt_scale.scale = depth_scale
        return self.segment_frame(frame, memory)

    def stream(self, **parameters: Any) -> Stream:
        """A memory for one camera. It takes the node's parameters that `StreamParameters` lists."""
        return Stream(self, **parameters)

    def segment_frame(
        self, frame: Frame, memory: CameraMemory | None = None, *, keep_features: bool = False
    ) -> Segmentation:
        """A frame's whole way through the network. `memory` is what its `Stream` knows so far."""
        architecture, watch = self.model.architecture, Stopwatch()
        memory = memory or self._no_memory()
        view = memory.view(frame)
        lens = view.camera.network_input(self.model.camera)
        image = brightened(view.image) if architecture.brightens else view.image
        with self._lock:
            if not self._close.alive:
                raise BackendError("this Segmenter is closed")
            watch.lap("prepare")
            channels = self._backend.encode(image, lens)
            watch.lap("encode")
            estimate = self._estimate(channels, view)
            readings = memory.readings(frame, view, estimate)
            if not readings.images and architecture.needs_depth:
                raise NoDepthError(f"{self.model.name} has no D-DFN, so every frame needs depth")
            scaled = np.clip(estimate * memory.learnt_scale.scale, *architecture.depth_range)
            depth = fuse(scaled, readings.sensed, architecture.depth_range)
            measured = (readings.sensed > 0).astype(np.float32)
            blend = memory.blend(view, readings)._replace(merge=self.classes.merge)
            features = self._backend.features() if keep_features else None
            watch.lap("fuse")
            labelled = self._backend.segment(depth, measured, lens, blend)
            watch.lap("segment")
        columns, confidence = map(view.turned_back, (labelled.labels, labelled.confidence))
        if (
            memory.sharp_edges
            and readings.source == "sensor"
            and labelled.probabilities is not None
        ):
            sharpen(
                columns,
                confidence,
                probabilities=view.turned_back(labelled.probabilities),
                cell_depth=view.turned_back(depth),
                depth=readings.images[0],
            )
        memory.learn(view, readings, estimate, labelled)

        unseen = None if view.unseen is None else view.turned_back(view.unseen)
        labels, confidence = self._final_labels(columns, confidence, unseen)
        grids = Grids(view.turned_back(estimate), view.turned_back(readings.sensed))
        return Segmentation(
            depth_source=readings.source,
            camera=turn_camera(view.camera, -view.turns),
            pose=view.pose and turn_pose(view.pose, -view.turns),
            upright_pose=view.pose,
            quarter_turns=view.turns,
            seconds=watch.laps,
            problems={**frame.problems, **readings.doubts, **view.problems},
            grids=grids if architecture.estimator else None,
            features=features,
            _labels=labels,
            _confidence=confidence,
            _estimate=view.turned_back(scaled),
            _readings=readings.images,
            _ignored=None if view.ignored is None else view.turned_back(view.ignored),
            _unseen=unseen,
            _points=frame.points,
            _rules=self._rules,
        )

    def close(self) -> None:
        """Free the back end now, and not when the object is collected."""
        with self._lock:
            self._close()

    def _no_memory(self) -> CameraMemory:
        return CameraMemory(self.model, _DEFAULTS, lasts=False)

    def _estimate(self, channels: Array, view: View) -> Array:
        """D-DFN's depth for this camera's lens and pose."""
        if np.isnan(channels).any():
            raise BackendError(f"{self.backend} gave NaN for this image; try precision fp32")
        channels[EstimateChannel.DEPTH] *= np.float32(view.camera.focal_ratio(self.model.camera))
        if view.pose and self.model.coverage.height:  # else training saw no ground
            return posed_depth(channels, view.camera, view.pose)
        depth: Array = channels[EstimateChannel.DEPTH]
        return depth

    def _final_labels(
        self, columns: Array, confidence: Array, unseen: Array | None
    ) -> tuple[Array, Array]:
        labels = self.classes.labels_of(columns)
        if self._threshold:
            labels[confidence < 255 * self._threshold] = UNLABELLED
        if unseen is not None:
            unseen = resize_mask(unseen, size_of(labels))
            labels[unseen], confidence[unseen] = UNLABELLED, 0
        return labels, confidence
