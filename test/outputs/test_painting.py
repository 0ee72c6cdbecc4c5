import numpy as np
import pytest

from depthseg_ros.outputs import painting


@pytest.mark.parametrize("seed", range(5))
def test_each_label_gets_its_colour_and_the_rest_black(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 256, rng.integers(1, 40, 2), np.uint8)[::-1, ::2]
    palette = rng.integers(0, 256, (200, 3), np.uint8)
    expected = np.pad(palette, ((0, 56), (0, 0)))[labels]
    assert np.array_equal(painting.colourise(labels, palette), expected)


def test_depth_is_red_when_near_and_black_without_a_reading():
    depth = np.array([[1, 8, 0, np.nan]], np.float32)
    near, far, *missing = painting.colourise_depth(depth, 1, 10)[0]
    assert (near.argmax(), far.argmax(), np.any(missing)) == (0, 2, False)


def test_a_name_is_written_inside_its_class_at_any_size():
    labels = np.full((1080, 1920), 255, np.uint8)
    labels[700:1000, 1400:1800] = 0
    named = painting.with_names(np.zeros((1080, 1920, 3), np.uint8), labels, ["sofa"])
    assert set(labels[named.any(2)]) == {0}
