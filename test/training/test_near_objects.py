"""Objects brought so near that their foot leaves the image."""

import numpy as np
import pytest

pytest.importorskip("torch")

from depthseg_ros.datasets import open_dataset
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.errors import InputError
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.resources import resource
from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.experiment import Experiment
from depthseg_ros.training.near_objects import collect_near_objects, with_near_object

CAMERA = Camera(400, 200, 300, 300, 200, 100)
CAR = 1


def street(car=np.s_[90:150, 170:230]):
    """A car 9 m away, whose roof is 0.3 m above the camera."""
    labels, depth = np.zeros((200, 400), np.uint8), np.full((200, 400), 50, np.float32)
    labels[car], depth[car] = CAR, 9
    return LabelledFrame(np.dstack([200 * labels] * 3), CAMERA, labels, depth)


def test_a_near_object_keeps_its_height_in_space():
    objects, empty = collect_near_objects([street()], [CAR]), street(np.s_[:0])
    views = [with_near_object(empty, objects, np.random.default_rng(seed)) for seed in range(30)]
    with_car = [view for view in views if view.labels.any()]
    assert 5 < len(with_car) < 20
    for view in with_car:
        rows, distances = np.nonzero(view.labels)[0], view.depth[view.labels == CAR]
        assert 2 <= distances.min() == distances.max() <= 4.5
        assert (CAMERA.cy - rows.min()) * distances[0] / CAMERA.fy == pytest.approx(0.3, abs=0.03)
        assert rows.max() >= CAMERA.height - 2
        assert view.rgb[view.labels == CAR].mean() > 180
        assert set(view.depth[view.labels != CAR]) == {50}
    assert not empty.labels.any()


@pytest.mark.parametrize("car", [np.s_[90:150, :60], np.s_[90:, 170:230], np.s_[100:110, 90:110]])
def test_objects_that_are_cut_or_small_are_left(car):
    assert not collect_near_objects([street(car)], [CAR])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("fill_depth=false", "near_classes needs fill_depth"),
        ("augmentation.near_classes=[sky]", "near_classes: no frame shows one"),
    ],
)
def test_near_classes_that_cannot_serve_are_refused(data, tmp_path, change, message):
    small = ["start_from=fast", "teacher=null", "extra_data=[]", "frames=1", change]
    small.append("architecture.adapted_blocks=9")  # as `fast` has

    def training_frames():
        config = TrainingConfig.load(resource("config") / "outdoor_streets.yaml", small)
        return Experiment(
            config, open_dataset(data / "kitti_semantics"), tmp_path
        ).training_frames()

    with pytest.raises(InputError, match=message):
        training_frames()
