"""Other views of a frame, and other sensors for its depth."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.datasets.poor_images import darkened, motion_blurred
from depthseg_ros.datasets.reprojection import reproject, turn
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.training.config import Augmentation
from depthseg_ros.training.near_objects import NearObject, with_near_object
from depthseg_ros.training.other_scenes import lowered, squashed
from depthseg_ros.training.pasting import Cutout, paste

# Shares of the random views, where the settings ask for them.
_SQUASHED, _LOWERED = 0.4, 0.2

_LIGHT = (0.02, 0.3)
_NOISE = (1.5, 6)  # grey levels
_LONGEST_BLUR = 1 / 20  # of the image's width


def make_view(
    frame: LabelledFrame,
    view: int,
    settings: Augmentation,
    cutouts: Sequence[Sequence[Cutout]],
    rng: np.random.Generator,
    near_objects: Sequence[NearObject] = (),
) -> LabelledFrame:
    """The same scene through another lens, at another tilt, and perhaps from lower down."""
    if view % 2:
        frame = _mirror(frame)
    if view < 2:
        return frame
    if cutouts:
        frame = paste(frame, cutouts, rng)
    if near_objects:
        frame = with_near_object(frame, near_objects, rng)
    if settings.lowest_camera and rng.random() < _LOWERED and frame.pose and frame.depth.all():
        lowest = min(settings.lowest_camera, frame.pose.height)
        frame = lowered(frame, rng.uniform(lowest, frame.pose.height))
    frame = _reframe(frame, settings, rng)
    if settings.squash > 1 and rng.random() < _SQUASHED:
        frame = squashed(frame, settings.squash ** rng.random())
    return replace(frame, rgb=_recolour(frame.rgb, settings.colour, rng))


def degrade_image(rgb: Array, rng: np.random.Generator) -> Array:
    """Dark, blurred by motion, or now and then both."""
    kind = rng.random()
    if kind > 0.55:
        half_length = int(rng.uniform(0.25, 1) * _LONGEST_BLUR * rgb.shape[1] / 2)
        rgb = motion_blurred(rgb, 2 * half_length + 1, angle=rng.normal(0, 45))
    if kind < 0.6:
        rgb = darkened(rgb, _log_uniform(_LIGHT, rng), rng.uniform(*_NOISE), rng)
    return rgb


def degrade_depth(depth: Array, rng: np.random.Generator) -> Array:
    """Depth as real sensors give it: noisy, and often with holes, a short range or few rows."""
    noise = rng.normal(1, rng.uniform(0, 0.01), depth.shape)
    keep = np.ones(depth.shape, bool)
    if rng.random() < 0.5:
        blobs = cv2.resize(rng.random((9, 12)), size_of(depth), interpolation=cv2.INTER_CUBIC)
        keep &= blobs > rng.uniform(0.05, 0.4)
    if rng.random() < 0.15:
        keep &= depth < np.quantile(depth, rng.uniform(0.6, 1))
    if rng.random() < 0.15:
        spacing = rng.integers(2, 5)
        keep &= (np.arange(len(depth)) % spacing == rng.integers(spacing))[:, None]
    degraded: Array = (depth * noise * keep).astype(np.float32)
    return degraded


def _mirror(frame: LabelledFrame) -> LabelledFrame:
    camera = replace(frame.camera, cx=frame.camera.width - 1 - frame.camera.cx)
    rgb, labels, depth = (cv2.flip(image, 1) for image in (frame.rgb, frame.labels, frame.depth))
    pose = frame.pose._replace(roll=-frame.pose.roll) if frame.pose else None
    return LabelledFrame(rgb, camera, labels, depth, pose)


def _reframe(
    frame: LabelledFrame, settings: Augmentation, rng: np.random.Generator
) -> LabelledFrame:
    camera, size = frame.camera, np.array(frame.camera.size)
    stretch = settings.stretch ** rng.uniform(-1, 1)
    zoom, window = _log_uniform(settings.zoom, rng), size
    if settings.shapes and rng.random() < settings.reshaped_share:
        aspect = _log_uniform(settings.shapes, rng)
        window = np.minimum(size, size[::-1] * (aspect, 1 / aspect)).astype(int)
        zoom = min(zoom, zoom ** (window.prod() / size.prod()))  # a narrow window zooms by itself
    scale = zoom * np.array([stretch, 1 / stretch])
    pitch, roll = np.radians([settings.pitch_degrees, settings.roll_degrees]) * rng.uniform(
        -1, 1, 2
    )
    rotation = turn(pitch, roll)
    # The principal point goes wherever keeps the old image in view.
    middle = rotation @ np.linalg.solve(camera.matrix, [*size / 2, 1])
    focal = scale * (camera.fx, camera.fy)
    slack = np.abs(size * scale - window) / 2
    centre = window / 2 + slack * rng.uniform(-1, 1, 2) - focal * middle[:2] / middle[2]
    (fx, fy), (cx, cy) = focal.tolist(), centre.tolist()
    width, height = window.tolist()
    return reproject(frame, Camera(width, height, fx, fy, cx, cy), rotation)


def _log_uniform(span: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(span))))


def _recolour(rgb: Array, strength: float, rng: np.random.Generator) -> Array:
    gain, gamma, saturation = 1 + strength * rng.uniform(-1, 1, 3)
    balance = gain * (1 + strength / 3 * rng.uniform(-1, 1, 3))
    mix = balance[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)
    curve = (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    return cv2.LUT(cv2.transform(rgb, mix), curve)
