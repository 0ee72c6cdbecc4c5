import cv2
import numpy as np
import pytest

from depthseg_ros import Segmenter
from depthseg_ros.depth.readings import DepthImage
from depthseg_ros.depth.sharp_edges import sharpen
from depthseg_ros.evaluation.metrics import near_depth_edges
from depthseg_ros.geometry.projection import readings_as_points
from depthseg_ros.geometry.quarter_turns import turn_camera, turn_image
from depthseg_ros.geometry.resampling import resize_nearest

SCALE = 10


def interpolated(probabilities):
    full = cv2.resize(probabilities, None, fx=SCALE, fy=SCALE)
    return full.argmax(2).astype(np.uint8), (255 * full.max(2)).astype(np.uint8)


def sharpened(probabilities, cell_depth, depth):
    labels, confidence = interpolated(probabilities)
    sharpen(labels, confidence, probabilities=probabilities, cell_depth=cell_depth, depth=depth)
    return labels, confidence


@pytest.fixture
def disc():
    """Its pixels, their depth before a wall, and what a perfect network has on the grid."""
    inside = cv2.circle(np.zeros((120, 160), np.uint8), (83, 57), 37, 1, -1)
    metres = np.where(inside, np.float32(1), np.float32(3))
    shares = cv2.resize(np.eye(2, dtype=np.float32)[inside], (16, 12), interpolation=cv2.INTER_AREA)
    return inside, metres, shares, resize_nearest(metres, (16, 12))


@pytest.mark.parametrize("seed", range(3))
def test_follows_the_definition(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet(np.full(100, 0.03), (4, 5)).astype(np.float32)
    cell_depth = rng.permutation(1.09 ** np.arange(20, dtype=np.float32)).reshape(4, 5)
    metres = (rng.uniform(1, 5, (40, 50)) * (rng.random((40, 50)) < 0.9)).astype(np.float32)
    labels, confidence = sharpened(probabilities, cell_depth, DepthImage(metres))
    for row, column in rng.integers((5, 5), (35, 45), (200, 2)):
        (top, left), (down, across) = np.divmod((np.array([row, column]) + 0.5) / SCALE - 0.5, 1)
        square = np.s_[int(top) : int(top) + 2, int(left) : int(left) + 2]
        step = np.log(max(metres[row, column], 1e-9) / cell_depth[square]) / 0.1
        weights = np.outer([1 - down, down], [1 - across, across]) * (np.exp(-(step**2)) + 0.1)
        mixed = np.tensordot(weights / weights.sum(), probabilities[square])
        best = mixed[probabilities[square].argmax(2)].max()
        assert mixed[labels[row, column]] == pytest.approx(best, abs=1e-4)
        assert confidence[row, column] == pytest.approx(255 * best, abs=1)


def test_a_border_that_bled_moves_onto_the_edge(disc):
    inside, metres, _, cell_depth = disc
    probabilities = np.eye(2, dtype=np.float32)[(cell_depth == 1).astype(int)]
    before = np.count_nonzero(interpolated(probabilities)[0] != inside)
    labels, _ = sharpened(probabilities, cell_depth, DepthImage(metres))
    assert np.count_nonzero(labels != inside) < before / 4


def test_the_depth_images_type_unit_size_and_layout_do_not_matter(disc):
    _, metres, *grids = disc
    expected = sharpened(*grids, DepthImage(metres))
    for depth in (
        DepthImage((1000 * metres).astype(np.uint16)),
        DepthImage(np.asfortranarray(metres * 4, np.float64), unit=0.25),
        DepthImage(resize_nearest(metres, (480, 360))),
    ):
        assert np.array_equal(sharpened(*grids, depth), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("no_reading", [0, -1, np.nan, np.inf])
def test_a_pixel_without_a_reading_keeps_its_label(disc, no_reading):
    _, metres, probabilities, cell_depth = disc
    metres[:, :80] = no_reading
    labels, confidence = sharpened(probabilities, cell_depth, DepthImage(metres))
    plain_labels, plain_confidence = interpolated(probabilities)
    assert not (labels != plain_labels)[:, :80][plain_confidence[:, :80] > 128].any()
    assert cv2.absdiff(confidence, plain_confidence)[:, :80].max() <= 1


def test_flat_coarse_and_sparse_depth_change_nothing(disc):
    _, metres, probabilities, cell_depth = disc
    scattered = metres * (np.random.default_rng(0).random(metres.shape) < 0.1)
    for cells, depth in (
        (0 * cell_depth + 1, metres),
        (cell_depth, cell_depth),
        (cell_depth, scattered),
    ):
        given = sharpened(probabilities, cells, DepthImage(depth))
        assert np.array_equal(given, interpolated(probabilities))


def with_and_without(segmenter, *frame, **parameters):
    streams = (segmenter.stream(sharp_edges=on, **parameters) for on in (True, False))
    return [stream.segment(*frame) for stream in streams]


def test_a_stream_changes_labels_near_edges_and_only_with_a_depth_image(fast, scene):
    rgb, depth, camera = scene
    sharp, plain = with_and_without(fast, rgb, depth, camera)
    changed, near = sharp.labels != plain.labels, near_depth_edges(sharp.depth)
    assert 0 < 3 * changed[~near].mean() < changed[near].mean()
    for points in (None, readings_as_points(depth, camera)[::7]):
        sharp, plain = with_and_without(fast, rgb, None, camera, points)
        assert np.array_equal(sharp.labels, plain.labels)


def test_it_holds_for_a_turned_camera_with_merged_classes_and_a_mask(scene):
    rgb, depth, camera = scene
    segmenter = Segmenter("fast", "openvino", threads=1, classes="navigation")
    mask = np.zeros(depth.shape, bool)
    mask[:, :200] = True
    sharp, plain = with_and_without(segmenter, rgb, depth, camera, ignore_mask=mask)
    stream = segmenter.stream(rotation=90, ignore_mask=turn_image(mask, -1))
    turned = stream.segment(turn_image(rgb, -1), turn_image(depth, -1), turn_camera(camera, -1))
    changed = sharp.labels != plain.labels
    assert (turn_image(turned.labels, 1) == sharp.labels)[changed].mean() > 0.7
    assert (sharp.labels[:, :195] == 255).all()
    assert sharp.labels[:, 205:].max() < len(segmenter.class_names)
