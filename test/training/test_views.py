"""What training shows of a frame."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from depthseg_ros.datasets import open_dataset
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.errors import InputError
from depthseg_ros.geometry.projection import readings_as_points
from depthseg_ros.resources import resource
from depthseg_ros.training.augmentation import make_view
from depthseg_ros.training.config import Augmentation, TrainingConfig
from depthseg_ros.training.experiment import Experiment
from depthseg_ros.training.pasting import collect_cutouts, paste

from support.training import SMALL


@pytest.mark.parametrize("view", range(6))
def test_a_view_shows_the_same_points_in_space(scene, view):
    rgb, depth, camera = scene
    labels = np.zeros(depth.shape, np.uint8)
    labels[230:250, 380:400] = 1
    frame = LabelledFrame(rgb, camera, labels, depth)
    seen = make_view(frame, view, Augmentation(roll_degrees=0), [], np.random.default_rng(view))
    before, after = (
        np.median(readings_as_points(f.depth * (f.labels == 1), f.camera), axis=0)
        for f in (frame, seen)
    )
    np.testing.assert_allclose(after * [(-1) ** view, 1, 1], before, atol=0.01)


def test_filled_depth_agrees_with_the_readings_in_a_random_view(data, tmp_path):
    changes = [
        "start_from=fast",
        "frames=4",
        "architecture={input_size: [266, 84], adapted_blocks: 9}",
        "augmentation.paste_classes=[]",
    ]
    config = TrainingConfig.load(resource("config") / "outdoor_filled.yaml", changes)
    experiment = Experiment(config, open_dataset(data / "kitti_semantics"), tmp_path)
    frames = experiment.frames([sorted((data / "kitti_semantics/disparity").iterdir())[3].stem])
    batch = frames.augmented([0], 0, np.random.default_rng(1), torch.device("cpu"))
    filled, read = batch["filled_depth"], batch["depth"]
    assert (read > 0).float().mean() < 0.9 < (filled > 0).float().mean()
    assert (filled / read - 1)[read > 0].abs().median() < 0.02


def test_pasted_objects_bring_their_labels_and_leave_the_frame_alone(data):
    frame = open_dataset(data / "kitti_semantics").load("000003_10")
    original, bicycle = frame.labels.copy(), 18
    pasted = paste(frame, collect_cutouts([frame], [bicycle]), np.random.default_rng(0))
    changed = pasted.labels != original
    assert set(pasted.labels[changed]) == {bicycle}
    assert (pasted.rgb != frame.rgb).any(2)[changed].mean() > 0.95
    assert np.array_equal(frame.labels, original)


def test_classes_to_paste_are_named_as_anywhere_else(data, tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    change = "augmentation.paste_classes=[refrigerator, refridgerator, Chair, fridge]"
    config = TrainingConfig.load(tmp_path / "small.yaml", [change])
    with pytest.raises(InputError, match=r"has no class fridge$"):
        Experiment(config, open_dataset(data / "nyudv2"), tmp_path)


def test_kitti_disparity_does_not_give_cars_away(data):
    dataset = open_dataset(data / "kitti_semantics")
    frame = dataset.load(sorted((data / "kitti_semantics/disparity").iterdir())[3].stem)
    car, road = (np.mean(frame.depth[frame.labels == index] > 0) for index in (13, 0))
    assert 0.7 < car / road < 1.3
