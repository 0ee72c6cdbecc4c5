"""Dim images, as the network is shown them."""

import numpy as np
import pytest

from depthseg_ros.datasets.poor_images import darkened, motion_blurred
from depthseg_ros.low_light import brightened


def test_a_lit_image_is_left_alone(scene):
    assert brightened(scene[0]) is scene[0]


def test_a_dim_image_comes_nearer_to_its_scene(scene):
    rgb = scene[0]
    dim = darkened(rgb, 0.05, 4, np.random.default_rng(0))
    before, after = (np.corrcoef(rgb.ravel(), x.ravel())[0, 1] for x in (dim, brightened(dim)))
    assert before < 0.7 < 0.9 < after
    assert brightened(dim).mean() == pytest.approx(48, abs=2)


def test_nothing_jumps_as_the_light_fades(scene):
    rgb = scene[0][::4, ::4]
    shown = [
        brightened((rgb * (level / rgb.mean())).astype(np.uint8)) for level in range(52, 40, -1)
    ]
    assert np.abs(np.diff(np.float32(shown), axis=0)).mean((1, 2, 3)).max() < 1.5


@pytest.mark.parametrize("size", [(1, 1), (3, 40)])
def test_black_stays_black(size):
    assert not brightened(np.zeros((*size, 3), np.uint8)).any()


@pytest.mark.parametrize(("angle", "line"), [(0, np.s_[15, 5:26]), (90, np.s_[5:26, 15])])
def test_motion_spreads_a_point_along_a_line(angle, line):
    point, expected = np.zeros((2, 31, 31, 3), np.uint8)
    point[15, 15], expected[line] = 210, 10
    np.testing.assert_array_equal(motion_blurred(point, 21, angle), expected)
