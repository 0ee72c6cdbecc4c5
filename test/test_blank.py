import cv2
import numpy as np
import pytest

from depthseg_ros.blank import blank_mask
from depthseg_ros.datasets import open_dataset
from depthseg_ros.geometry.resampling import resize_image

SIZE = (448, 336)
NOISE = np.random.default_rng(0).normal(size=(336, 448, 3))
ROWS, COLUMNS = np.indices((336, 448))[..., None]
RADIUS = np.hypot(ROWS - 168, COLUMNS - 224)


def noisy(levels, deviation):
    return (levels + deviation * NOISE).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "image",
    [
        noisy(0, 0),
        noisy(3, 2),
        noisy(20, 12),
        cv2.GaussianBlur(noisy(25, 25), (0, 0), 1.5),
        noisy(10 + 3 * NOISE[:, :1, :1], 3),
        noisy(25 * np.exp(-COLUMNS / 150), 3),
        noisy(128, 3),
        noisy(254, 2),
        noisy(np.exp(-((RADIUS / 200) ** 2)) * (200, 30, 20), 3),
    ],
    ids=["off", "cap", "gain", "blotches", "stripes", "leak", "tape", "dazzled", "finger"],
)
def test_a_covered_lens(image):
    assert blank_mask(image).all()


@pytest.mark.parametrize(
    "black", [RADIUS > 170, RADIUS > 230, abs(ROWS - 168) > 120, COLUMNS < 200]
)
def test_a_black_border(scene, black):
    mask = blank_mask(np.where(black, noisy(4, 2), resize_image(scene[0], SIZE)))
    assert (mask != black[..., 0]).mean() < 0.03


def test_a_close_wall_and_a_black_thing_at_the_edge_show_something(scene):
    assert blank_mask(noisy(150 - RADIUS / 10, 2)) is None
    screen = (ROWS > 150) & (COLUMNS < 200)
    assert blank_mask(np.where(screen, noisy(2, 1), resize_image(scene[0], SIZE))) is None


def test_blinds_in_a_dark_room_show_something():
    assert blank_mask(noisy(10 + 40 * (ROWS // 14 % 2) * (abs(COLUMNS - 200) < 60), 2)) is None


def test_dim_shelves_show_something():
    random = np.random.default_rng(0)
    shelves = np.zeros((24, 32))
    for row, column in random.integers(0, (24, 32), (40, 2)):
        shelves[row, column : column + 4] += random.choice((-3, 3))
        shelves[row : row + 4, column] += random.choice((-3, 3))
    assert blank_mask(noisy(14 + np.kron(shelves, np.ones((14, 14)))[..., None], 3)) is None


def test_real_rooms_show_something_in_any_light(data):
    dataset = open_dataset(data / "nyudv2")
    for name in dataset.split("train")[::40]:
        rgb = resize_image(dataset.load(name).rgb, SIZE)
        assert all(blank_mask(noisy(light * rgb, 3)) is None for light in (1, 0.12, 0.03))


def test_what_shows_nothing_has_no_label_and_only_measured_depth(fast, scene):
    result = fast.segment(np.zeros_like(scene[0]), scene[1])
    assert (result.labels == 255).all()
    assert not result.confidence.any()
    assert np.array_equal(np.nan_to_num(result.depth), scene[1])
    assert "shows nothing" in result.problems["image"]
