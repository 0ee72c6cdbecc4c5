"""Every probe on one estimator, and the figures that sum them up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from depthseg_ros.datasets.splits import spread
from depthseg_ros.evaluation.probes import (
    appearance,
    camera_pose,
    camera_shape,
    obstacles,
    size_and_position,
)
from depthseg_ros.evaluation.probes.estimators import Estimator
from depthseg_ros.evaluation.probes.findings import Finding
from depthseg_ros.evaluation.probes.free_ground import FreeGround
from depthseg_ros.evaluation.probes.scenes import Prop, Scenes, cut_out, horizon_row
from depthseg_ros.geometry.ground import fit_ground, ground_mask, spans_ground

_MOST_FREE_GROUNDS = 12

Task = Callable[[], None]


@dataclass(frozen=True)
class Results:
    """A figure is None if no frame had what its probe needs."""

    findings: dict[str, Finding]
    figures: dict[str, float | None]
    objects: int
    frames_with_objects: int


def probe(
    estimator: Estimator,
    scenes: Scenes,
    object_class: str,
    progress: Callable[[Sequence[Task]], Iterable[Task]] = iter,
) -> Results:
    poses, colours = camera_pose.CameraPoses(scenes, object_class), appearance.Appearance(scenes)
    cues, seeing = size_and_position.SizeAndPosition(), obstacles.Obstacles()
    windows = camera_shape.CameraShapes(scenes)
    tasks: list[Task] = []
    things: list[Prop] = []
    free_grounds: list[FreeGround] = []
    for frame in scenes.frames:
        depth, ground = (
            estimator(frame.rgb, frame.camera, None),
            ground_mask(frame.labels, scenes.classes),
        )
        tasks += [
            partial(poses.run, estimator, frame),
            partial(windows.run, estimator, frame),
            partial(colours.run, estimator, frame, depth),
        ]
        if spans_ground(depth, frame.camera, ground):
            horizon = horizon_row(frame, frame.pose or fit_ground(depth, frame.camera, ground)[0])
            things += cut_out(scenes, frame, object_class, horizon)
            free_grounds += filter(None, [FreeGround.find(frame, depth, ground, horizon)])
    free_grounds = spread(free_grounds, _MOST_FREE_GROUNDS) if things else []
    for index, free_ground in enumerate(free_grounds):
        thing = things[index * len(things) // len(free_grounds)]
        tasks += [partial(test.run, estimator, free_ground, thing) for test in (cues, seeing)]
    for task in progress(tasks):
        task()

    findings = {
        "size_and_position": cues.finding,
        "horizon": poses.horizon,
        "obstacle_distance": poses.distance,
        "roll": poses.roll,
        "drift": poses.drift,
        "camera_shape": windows.finding,
        "appearance": colours.finding,
        "parts": seeing.parts,
        "shapes": seeing.shapes,
        "lower_edge": seeing.edge,
    }
    return Results(findings, _figures(findings), len(things), len(free_grounds))


def _figures(found: dict[str, Finding]) -> dict[str, float | None]:
    figures = {
        f"Distance slope, {cues}": found["size_and_position"].slope(cues, np.log)
        for cues in (size_and_position.BOTH, size_and_position.POSITION, size_and_position.SIZE)
    }
    for name in ("horizon", "roll"):
        figures[f"{name.title()} slope, pose withheld"] = found[name].slope(camera_pose.WITHHELD)
    for change in (camera_pose.PITCH, camera_pose.ROLL, camera_pose.ZOOM):
        for told in (camera_pose.LENS, camera_pose.POSE):
            figures[f"Depth change (%), {change}, {told}"] = found["drift"].median(told, change)
    for shape in camera_shape.SHAPES:
        for told in (camera_pose.LENS, camera_pose.POSE):
            farther = found["camera_shape"].median(told, shape)
            figures[f"Farther by (%), {shape} window, {told}"] = farther
    for image in ("greyscale", "label colours"):
        figures[f"Depth change (%), {image}"] = found["appearance"].median(appearance.CHANGE, image)
    for shadow in (obstacles.WITH_SHADOW, obstacles.WITHOUT_SHADOW):
        scores = [s for values in found["shapes"].series.get(shadow, {}).values() for s in values]
        seen = 100 * float(np.mean(np.array(scores) > 0.5)) if scores else None
        figures[f"Unknown shapes seen (%), {shadow}"] = seen
    return figures
