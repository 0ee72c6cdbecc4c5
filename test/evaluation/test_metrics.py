import numpy as np
import pytest

from depthseg_ros.datasets import cityscapes
from depthseg_ros.datasets.label_spaces import converter
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.metrics import (
    Confusion,
    DepthErrors,
    ErrorsByDistance,
    Reliability,
    depth_edges,
    near_depth_edges,
)

FORTY = [f"class {index}" for index in range(40)]


@pytest.mark.parametrize("seed", range(3))
def test_label_metrics_agree_with_torchmetrics(seed):
    torch, reference = pytest.importorskip("torch"), pytest.importorskip("torchmetrics.functional")
    rng = np.random.default_rng(seed)
    truth = rng.choice(np.array([*range(17), 255], np.uint8), (3, 40, 50))
    predicted = np.where(
        rng.random(truth.shape) < 0.6, truth % 19, rng.integers(0, 17, truth.shape)
    )
    confusion = Confusion(19)  # two classes never occur
    for pair in zip(truth, predicted.astype(np.uint8), strict=True):
        confusion.add(*pair)
    pair = torch.tensor(predicted), torch.tensor(truth).long()
    task = {"task": "multiclass", "num_classes": 19, "ignore_index": 255}
    assert np.array_equal(confusion.matrix[:, :-1], reference.confusion_matrix(*pair, **task))
    assert confusion.mean_iou == pytest.approx(100 * reference.jaccard_index(*pair, **task))
    for ours, average in ((confusion.mean_accuracy, "macro"), (confusion.pixel_accuracy, "micro")):
        assert ours == pytest.approx(100 * reference.accuracy(*pair, **task, average=average))


def test_an_unlabelled_prediction_is_a_miss():
    confusion = Confusion(2)
    confusion.add(np.array([0, 0, 1], np.uint8), np.array([0, 255, 1], np.uint8))
    assert confusion.iou.tolist() == [50, 100]


def test_depth_errors_worked_by_hand():
    errors = DepthErrors()
    assert errors.summary() == {}
    errors.add(np.array([[1.0, 2], [4, 0]]), np.array([[1.0, 4], [3.6, 9]]))
    expected = {
        "rms": (4.16 / 3) ** 0.5,
        "log10": np.log10(2 / 0.9) / 3,
        "abs_rel": 1.1 / 3,
        "delta1": 2 / 3,
        "gradient": 2.4,
    }
    assert errors.summary() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("far", "band", "nearest", "farthest"),
    [(20, "under 1 m", 0, 1), (20, "2 to 4 m", 2, 4), (80, "beyond 40 m", 40, 80)],
)
def test_errors_by_distance_are_those_of_each_band(far, band, nearest, farthest):
    rng, errors = np.random.default_rng(0), ErrorsByDistance(far)
    assert errors.summary() == {}
    truth = rng.uniform(0, far, (3, 90, 90)) * (rng.random((3, 90, 90)) < 0.7)
    ratio = rng.lognormal(0.3 - truth / far, 0.2)
    for frame in zip(truth, truth * ratio, strict=True):
        errors.add(*frame)
    off, found = ratio[(truth > nearest) & (truth < farthest)] - 1, errors.summary()[band]
    assert found["readings"] == len(off)
    assert found["abs_rel"] == pytest.approx(np.abs(off).mean())
    assert found["bias"] == pytest.approx(100 * np.median(off), abs=0.2)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_sparse_depth_has_edges_only_between_readings_that_differ():
    depth = np.zeros((5, 12), np.float32)
    depth[0, [0, 1, 9, 10]] = 5, 5.2, 5, 8
    assert np.argwhere(depth_edges(depth)).tolist() == [[0, 9], [0, 10], [1, 9], [1, 10]]
    assert not depth_edges(np.zeros_like(depth)).any()


def test_five_pixels_on_each_side_of_a_step_are_near_it():
    depth = np.tile(np.linspace(2, 3, 40, dtype=np.float32), (9, 1))
    depth[:, 20:] += 1
    assert np.flatnonzero(near_depth_edges(depth)[4]).tolist() == list(range(15, 25))


@pytest.mark.parametrize(
    ("space", "classes", "ids", "expected"),
    [
        ("auto", cityscapes.NAMES, [7, 26, 0], [0, 13, 255]),
        ("auto", cityscapes.NAMES, [7, 13, 255], [7, 13, 255]),
        ("train-ids", cityscapes.NAMES, [7, 8], [7, 8]),
        ("one-based", FORTY, [0, 1, 40], [255, 0, 39]),
        ("auto", cityscapes.NAMES, [7, 8], "cannot tell"),
        ("auto", FORTY, [7, 26, 0], "cannot tell"),
        ("auto", cityscapes.NAMES, [1, 38], "not one of Cityscapes' label ids"),
        ("train-ids", cityscapes.NAMES, [7, 26], "holds id 26"),
        ("label-ids", cityscapes.NAMES, [0, 13], "are train ids"),
        ("label-ids", FORTY, [7, 26], "label spaces differ"),
    ],
)
def test_label_spaces_are_converted_or_refused(space, classes, ids, expected):
    ids = np.array(ids, np.uint8)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            converter(space, classes, [ids])(ids)
    else:
        assert converter(space, classes, [ids])(ids).tolist() == expected


def test_the_calibration_error_agrees_with_torchmetrics():
    torch = pytest.importorskip("torch")
    from torchmetrics.functional.classification import binary_calibration_error

    rng, calibration = np.random.default_rng(0), Reliability()
    confidence = rng.integers(0, 256, 5000).astype(np.uint8)
    right = rng.random(5000) < (confidence / 256) ** 2
    calibration.add(np.ones(5000, np.uint8), right.astype(np.uint8), confidence)
    levels = torch.tensor((confidence + 0.5) / 256)
    expected = binary_calibration_error(levels, torch.tensor(right), n_bins=15)
    assert calibration.error == pytest.approx(100 * float(expected))
