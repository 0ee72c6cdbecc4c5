"""What is remembered about one camera, and when it is forgotten."""

import math

import numpy as np

from depthseg_ros.arrays import Array
from depthseg_ros.backends.contract import Blend, Labelled
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.depth.fusion import Grids
from depthseg_ros.depth.learnt_scale import LearntScale
from depthseg_ros.errors import InputError
from depthseg_ros.frame import Frame
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.geometry.ground import CameraPose
from depthseg_ros.geometry.quarter_turns import turns_to_upright
from depthseg_ros.memory.sensor_choice import Readings, SensorChoice
from depthseg_ros.memory.steady_labels import SteadyLabels
from depthseg_ros.parameters import StreamParameters
from depthseg_ros.view import View, without_masked

_USUAL_PERIOD = 1 / 30  # taken where frames have no stamps, or repeat one
_GAP_SECONDS = 0.45
_LENS_CHANGE, _HEIGHT_CHANGE = 0.01, 0.05
_TILT_JUMP, _TILT_DRIFT = math.radians(4), math.radians(15)


class CameraMemory:
    """`Segmenter.segment_frame` calls these methods in the order in which they stand.

    One that does not `last` serves a single frame, and spends no time on learning from it.
    """

    def __init__(
        self,
        model: Model,
        parameters: StreamParameters,
        ignore_mask: Array | None = None,
        *,
        lasts: bool = True,
    ) -> None:
        if parameters.rotation != "auto" and parameters.rotation % 90:
            raise InputError(f"rotation must be auto, 0, 90, 180 or 270, not {parameters.rotation}")
        self._model, self._parameters, self._ignore_mask = model, parameters, ignore_mask
        architecture = model.architecture
        # The paper's networks, whose depth is finer than their logits, stay as published.
        self.sharp_edges = (
            parameters.sharp_edges and architecture.grid_size == architecture.logit_size
        )
        self._learns = lasts and model.architecture.estimator
        self.learnt_scale = LearntScale(architecture.depth_range)
        # One frame cannot show that a sensor is steadily wrong.
        self._sensors = SensorChoice(
            trust_all=parameters.trust_sensors or not lasts, has_estimate=architecture.estimator
        )
        self._steady = None
        if lasts and parameters.smoothing and architecture.has_segmenter:
            self._steady = SteadyLabels(architecture.input_size, architecture.logit_size)
        self._last: View | None = None
        self._taught_pose: CameraPose | None = None
        self._stamp: float | None = None
        self._period, self._time = _USUAL_PERIOD, 0.0

    def view(self, frame: Frame) -> View:
        """The frame as the network should see it. What no longer holds for it is forgotten."""
        parameters, last = self._parameters, self._last
        if parameters.rotation == "auto":
            turns = turns_to_upright(frame.pose, last.turns if last else None)
        else:
            turns = parameters.rotation // 90 % 4
        view = View.of(
            frame, self._model, turns, self._ignore_mask, trusted=parameters.trust_sensors
        )
        follows_on = self._advance_clock(frame.stamp)
        same_camera = last is not None and last.turns == turns and _same_lens(last, view)
        if last and not (same_camera and self._same_mounting(last.pose, view.pose)):
            self.learnt_scale = LearntScale(self._model.architecture.depth_range)
            self._taught_pose = None
        if not (follows_on and same_camera):
            self._forget_scene()
        self._last = view
        return view

    def readings(self, frame: Frame, view: View, estimate: Array) -> Readings:
        # Through a wider lens than any in training, the estimate may be too near by as much.
        widest = min(self._model.coverage.focal_ratio or (1,))
        doubt = max(1, widest / view.camera.focal_ratio(self._model.camera))
        return self._sensors.choose(frame, view, doubt * estimate, self._time)

    def blend(self, view: View, readings: Readings) -> Blend:
        if self._steady is None:
            return Blend()
        return self._steady.blend(view.image, readings.sensed, self._period)

    def learn(self, view: View, readings: Readings, estimate: Array, labelled: Labelled) -> None:
        if self._steady:
            self._steady.remember(labelled.probabilities)
        if self._learns and readings.images and not view.is_dim:
            self._taught_pose = self._taught_pose or view.pose
            self.learnt_scale.observe(Grids(estimate, without_masked(readings.sensed, view.blank)))

    def _forget_scene(self) -> None:
        if self._steady:
            self._steady.forget()

    def _advance_clock(self, stamp: float | None) -> bool:
        """Whether the frame follows the last one, with no gap and no step back as in a loop."""
        step = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        self._stamp, self._period = stamp, step if step > 0 else _USUAL_PERIOD
        self._time += self._period
        return 0 <= step < _GAP_SECONDS

    def _same_mounting(self, last: CameraPose | None, now: CameraPose | None) -> bool:
        """A robot rocks, and an IMU shows that. A new mounting is a jump, or a long way."""
        if last is None or now is None:
            return last is now
        taught = self._taught_pose or last
        return (
            abs(now.height / taught.height - 1) <= _HEIGHT_CHANGE
            and _tilt_between(last, now) <= _TILT_JUMP
            and _tilt_between(taught, now) <= _TILT_DRIFT
        )


def _tilt_between(first: CameraPose, second: CameraPose) -> float:
    return math.hypot(first.pitch - second.pitch, first.roll - second.roll)


def _same_lens(first: View, second: View) -> bool:
    def lens(camera: Camera) -> Array:
        return camera.network_input(first.camera)

    return first.camera == second.camera or bool(
        np.allclose(lens(first.camera), lens(second.camera), rtol=_LENS_CHANGE)
    )
