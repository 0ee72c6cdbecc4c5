"""The same frames through a faulty depth sensor and a longer lens, in the dark and blurred."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.datasets.poor_images import darkened, motion_blurred
from depthseg_ros.depth.readings import DepthImage
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.runs import predict
from depthseg_ros.evaluation.samples import Sample, SampleSet
from depthseg_ros.evaluation.scorer import Prediction, Scorer
from depthseg_ros.frame import Frame
from depthseg_ros.geometry.resampling import resize_nearest
from depthseg_ros.stream import Stream

ZOOM = 1.5

_LIGHTS = (0.12, 0.03)
_NOISE = 4  # grey levels
_BLUR = 21  # pixels

_RANGE = (0.5, 5.0)
_DISPARITY = 43.5  # pixels at 1 m: focal length times baseline
_SUBPIXELS = 8
_DROPPED = 0.1  # of the image, in blobs, as dark and shiny surfaces are


def evaluate_stress(
    stream: Stream, sample_set: SampleSet, new_scorer: Callable[[], Scorer]
) -> dict[str, Scorer]:
    """Without depth images, only the clean run and those on poor images are made."""

    def alone(name: str, frame: Frame) -> Prediction:
        stream.reset()
        return predict(stream, frame, name, sample_set.problems)

    has_depth_images = "sensor" in sample_set.sensors
    scorers: dict[str, Scorer] = defaultdict(new_scorer)
    depth_rng, light_rng = np.random.default_rng(0), np.random.default_rng(1)
    for sample in sample_set.samples:
        name, frame, labels = sample
        if labels is None:
            raise InputError(f"--stress needs ground truth for every frame, and {name} has none")
        scorers["clean"].add(sample, whole := alone(name, frame))
        if has_depth_images:
            if frame.depth is None or frame.camera is None:
                raise InputError(f"--stress: {name} lacks its depth image or its intrinsics")
            depth = resize_nearest(frame.depth.metres, size_of(frame.rgb))
            faulty = replace(frame, depth=DepthImage(kinect_like(depth, depth_rng)))
            scorers["Kinect-like faults"].add(sample, alone(name, faulty))

            camera, box = frame.camera.cropped(1 / ZOOM)
            narrow = Frame(frame.rgb[box], camera, DepthImage(depth[box]))
            middle = Sample(name, narrow, labels[box])
            seen = whole._replace(labels=whole.labels[box], depth=whole.depth[box], estimate=None)
            scorers["centre, seen cleanly"].add(middle, seen._replace(confidence=None))
            zoomed = alone(name, narrow)._replace(confidence=None)
            scorers[f"centre, through a {ZOOM}x lens"].add(middle, zoomed)
        for run, rgb in poor_images(frame.rgb, light_rng).items():
            poor = replace(frame, rgb=rgb)
            scorers[run].add(sample._replace(frame=poor), alone(name, poor))
    if not scorers:
        raise InputError("no frame could be scored")
    return dict(scorers)


def poor_images(rgb: Array, rng: np.random.Generator) -> dict[str, Array]:
    dark = {f"{light:.0%} of the light": darkened(rgb, light, _NOISE, rng) for light in _LIGHTS}
    return dark | {f"{_BLUR} px of motion blur": motion_blurred(rgb, _BLUR)}


def kinect_like(depth: Array, rng: np.random.Generator) -> Array:
    """A structured-light sensor, with the noise that Nguyen, Izadi and Lovell (2012) measured."""
    rows, columns = np.indices(depth.shape, np.float32) + rng.normal(0, 0.8, (2, *depth.shape))
    places = columns.astype(np.float32), rows.astype(np.float32)
    depth = cv2.remap(depth, *places, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    noisy = depth + rng.normal(size=depth.shape) * (0.0012 + 0.0019 * (depth - 0.4) ** 2)
    disparity = _DISPARITY / noisy.clip(0.1, 100)
    stepped = _DISPARITY * _SUBPIXELS / np.round(disparity * _SUBPIXELS)

    # The projector cannot light what something nearer hides from it.
    lit_from = np.arange(depth.shape[1]) + disparity * (depth > 0)
    shadowed = np.maximum.accumulate(lit_from, axis=1) > lit_from + 1
    at_edge = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0.08 * depth
    blobs = cv2.resize(rng.random((18, 24)), size_of(depth), interpolation=cv2.INTER_CUBIC)
    lost = shadowed | at_edge | (blobs < np.quantile(blobs[::8, ::8], _DROPPED))
    return np.where(lost | (depth < _RANGE[0]) | (depth > _RANGE[1]), 0, stepped).astype(np.float32)
