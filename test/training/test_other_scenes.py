"""Lower cameras, wider lenses and other shapes must keep depth, pose and labels in step."""

import numpy as np
import pytest

pytest.importorskip("torch")

from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.geometry.ground import CameraPose, measured_pose
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.training.augmentation import make_view
from depthseg_ros.training.config import Augmentation
from depthseg_ros.training.other_scenes import lowered, squashed

CAMERA = Camera(320, 240, 260, 260, 159.5, 119.5)
FLOOR, WALL, BOX = range(3)


def room(seed):
    """A floor, a wall 6 m away, and a box 2 m away in the middle of the image."""
    rng = np.random.default_rng(seed)
    pose = CameraPose(rng.uniform(1, 1.5), rng.uniform(0.1, 0.3), rng.uniform(-0.1, 0.1))
    depth = np.minimum(pose.height / pose.descent(CAMERA).clip(1e-3), 6).astype(np.float32)
    labels = np.where(depth < 6, FLOOR, WALL).astype(np.uint8)
    depth[100:130, 150:170], labels[100:130, 150:170] = 2, BOX
    return LabelledFrame(np.dstack([80 * labels] * 3), CAMERA, labels, depth, pose)


def assert_floor_agrees_with_pose(frame):
    found = measured_pose(frame.depth, frame.camera, frame.labels == FLOOR)
    np.testing.assert_allclose(found, frame.pose, atol=0.015)


@pytest.mark.parametrize("seed", range(4))
def test_a_lowered_camera_is_as_low_as_it_says(seed):
    low = lowered(room(seed), height := 0.25 + 0.15 * seed)
    assert low.pose.height == height
    assert_floor_agrees_with_pose(low)
    labelled = low.labels != UNLABELLED
    assert np.array_equal(low.rgb[..., 0][labelled], 80 * low.labels[labelled])
    assert np.array_equal(labelled, low.depth > 0)


def test_a_lowered_camera_sees_near_things_rise_over_far_ones():
    frame = room(0)
    low = lowered(frame, frame.pose.height - 0.3)
    assert np.count_nonzero(low.labels == BOX) == np.count_nonzero(frame.labels == BOX)
    before, after = (np.nonzero(f.labels == BOX)[0].mean() - f.camera.cy for f in (frame, low))
    assert before - after == pytest.approx(260 * 0.3 / frame.pose.down[1] / 2, abs=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_squashed_scene_keeps_its_floor_and_the_width_of_things(seed):
    near = squashed(room(seed), 1.2 + 0.2 * seed)
    assert_floor_agrees_with_pose(near)
    assert near.depth[110, 160] / near.camera.fx == pytest.approx(2 / 260)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shape", [0.6, 2.0])
def test_a_random_view_of_another_shape_keeps_its_geometry(seed, shape):
    settings = Augmentation(
        zoom=(0.8, 1.1), shapes=(shape, shape), reshaped_share=1, squash=1.6, lowest_camera=0.8
    )
    view = make_view(room(seed), 2 + seed % 2, settings, [], np.random.default_rng(seed))
    assert view.rgb.shape[1] / view.rgb.shape[0] == pytest.approx(shape, abs=0.01)
    assert_floor_agrees_with_pose(view)
