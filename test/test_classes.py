import numpy as np
import pytest

from depthseg_ros import Segmenter
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.classes import Classes
from depthseg_ros.errors import InputError

INDOOR = Bundle("indoor").model
MAPPING = {"floor": ["floor", "floor mat"], "no": ["refrigerator"], "other": "*"}


def test_probabilities_are_summed_before_a_winner_is_chosen(fast, scene):
    merged = Segmenter("fast", "openvino", classes={"floor": ["floor"], "other": "*"})
    plain, result = fast.segment(*scene), merged.segment(*scene)
    assert (merged.class_names, merged.palette.shape) == (["floor", "other"], (2, 3))
    assert set(np.unique(result.labels)) == {0, 1}
    assert plain.confidence.min() < 64 < 126 <= result.confidence.min()
    was_floor = plain.labels == fast.class_names.index("floor")
    assert (result.labels[was_floor & (plain.confidence > 135)] == 0).all()
    assert (result.labels[was_floor & (plain.confidence < 120)] == 1).mean() > 0.9


def test_classes_that_are_left_out_become_unlabelled_and_empty_ones_keep_their_place():
    classes = Classes(INDOOR, {"unknown": [], "floor": ["floor"]})
    assert classes.merge.sum(0)[:3].tolist() == [1, 39, 0]
    assert classes.labels_of(np.array([[0, 1]], np.uint8)).tolist() == [[1, 255]]
    assert len({*map(tuple, classes.palette)}) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('floor: [floor, floor mat]\nno: [refridgerator]\nother: "*"\n', "utf-8"),
        ("floor: Floor, Floor Mat\r\nno:\r\n  - refrigerator\r\nother: ['*']\r\n", "utf-8-sig"),
        ('{"floor": ["floor", "floor mat"], "no": "refrigerator", "other": "*"}', "utf-16"),
    ],
)
def test_a_file_means_what_the_mapping_does(tmp_path, text, encoding):
    (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    assert Classes(INDOOR, tmp_path / "mine.yaml").members == Classes(INDOOR, MAPPING).members


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [flor]", "no class 'flor'"),
        ("a: [floor]\nb: [floor]", "floor is in both a and b"),
        ("a: [floor]\na: [wall]", "line 2: each class needs a new name"),
        ('a: "*"\nb: "*"', "in both a and b"),
        ("a: *", "needs its quotes"),
        ("- floor", "must have lines such as"),
        ("a: {floor: 1}", "a list of the model's classes"),
    ],
)
def test_says_what_is_wrong(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Classes(INDOOR, str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize("name", ["indoor", "indoor_large", "fast", "outdoor"])
def test_navigation_covers_every_class_of_every_model(name):
    model = Bundle(name).model
    classes = Classes(model, "navigation")
    assert sorted(sum(classes.members.values(), [])) == sorted(model.classes)  # noqa: RUF017
    assert classes.names[0] == "ground"
    assert "person" in classes.members["person"]


def test_a_shipped_mapping_is_refused_for_a_model_that_it_does_not_fit():
    own = INDOOR.model_copy(update={"classes": ("floor", "weed", "crop")})
    with pytest.raises(InputError, match="not made for a model of floor, weed, crop"):
        Classes(own, "navigation")
