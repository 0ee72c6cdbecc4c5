import numpy as np
import pytest
from PIL import Image

from depthseg_ros.datasets import open_dataset
from depthseg_ros.errors import InputError

from support.own_folder import (
    COLOURS,
    NAMES,
    WITH_COLOURS,
    frame,
    names_of,
    save_labels,
    write_folder,
    write_image,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("style", "classes"),
    [
        *((style, "\n".join(NAMES)) for style in ("grey", "grey as RGB", "16 bits", "indexed")),
        *(
            (s, WITH_COLOURS)
            for s in ("grey", "grey as RGB", "indexed", "RGB", "RGBA", "reordered palette")
        ),
    ],
)
def test_labels_as_people_export_them(tmp_path, style, classes, seed):
    dataset = open_dataset(write_folder(tmp_path, [frame(seed)], classes, style))
    assert dataset.class_names == NAMES
    assert np.array_equal(dataset.load("frame 0").labels, frame(seed)[1])
    np.testing.assert_allclose(dataset.load("frame 0").depth, frame(seed)[2], atol=1e-3)


def test_other_cases_endings_and_stray_files(tmp_path):
    write_folder(tmp_path, [frame(0), frame(1)], "void\nfloor\nwall")
    (tmp_path / "images/frame 0.jpg").rename(tmp_path / "images/FRAME 0.JPG")
    (tmp_path / "labels/frame 1.png").rename(tmp_path / "labels/Frame 1_mask.PNG")
    for stray in ("Thumbs.db", "._frame 0.png", "legend.png"):
        (tmp_path / "labels" / stray).write_text("stray")
    (tmp_path / "labels").rename(tmp_path / "Masks")
    (tmp_path / "val.txt").write_text("images\\FRAME 0.JPG\r\n")
    dataset = open_dataset(tmp_path)
    assert (dataset.split("train"), dataset.split("val")) == (["frame 1"], ["frame 0"])
    assert np.array_equal(dataset.load("frame 1").labels, np.uint8([255, 0, 1])[frame(1)[1]])


@pytest.mark.parametrize(
    ("file", "pixels", "cause"),
    [
        ("labels", np.zeros((6, 8), np.uint8), "is 8x6, but its image is 16x12"),
        ("labels", np.full((12, 16), 7, np.uint8), "id 7 is not in the class list"),
        ("labels", COLOURS[frame()[1]], "the class list must give each colour"),
        ("depth", np.full((12, 16), 2, np.uint16), "median depth comes to 0.002 m"),
        ("depth", np.full((12, 16), 200, np.uint8), "one 16-bit channel"),
        ("depth", np.full((12, 30), 2000, np.uint16), "is 30x12"),
    ],
)
def test_faults_name_their_file(tmp_path, file, pixels, cause):
    Image.fromarray(pixels).save(write_folder(tmp_path, [frame()]) / file / "frame 0.png")
    with pytest.raises(InputError, match=rf"{file}/frame 0\.png.*{cause}"):
        open_dataset(tmp_path).load("frame 0")


def test_palettes_that_differ_between_files_are_not_taken_as_ids(tmp_path):
    write_folder(tmp_path, [frame(), frame()], style="indexed")
    save_labels(np.ones((12, 16), int), tmp_path / "labels/frame 1.png", "reordered palette")
    dataset = open_dataset(tmp_path)
    dataset.load("frame 0")
    with pytest.raises(InputError, match="give id 0 different colours"):
        dataset.load("frame 1")


def test_folders_for_each_split_inside_images_and_labels(tmp_path):
    for seed, split in enumerate(("training", "validation")):
        write_image(tmp_path / f"images/{split}/0.jpg")
        save_labels(frame(seed)[1], write_image(tmp_path / f"annotations/{split}/0.png"))
    (tmp_path / "classes.txt").write_text(WITH_COLOURS)
    dataset = open_dataset(tmp_path)
    assert (dataset.split("train"), dataset.split("val")) == (["training/0"], ["validation/0"])
    assert np.array_equal(dataset.load("validation/0").labels, frame(1)[1])


def write_roboflow(root, splits, classes="0, background\n1, wall\n2, floor"):
    for seed, split in enumerate(splits):
        stem = root / split / f"frame_{seed}_jpg.rf.3c52a7"
        write_image(stem.with_name(f"{stem.name}.jpg"))
        save_labels(frame(seed)[1], stem.with_name(f"{stem.name}_mask.png"))
        (root / split / "_classes.csv").write_text(f"Pixel Value, Class\n{classes}")
    return root


def test_roboflows_splits_are_kept(tmp_path):
    dataset = open_dataset(write_roboflow(tmp_path, ["train", "valid", "test"]))
    assert dataset.class_names == ("background", "wall", "floor")
    for seed, split in enumerate(("train", "val", "test")):
        (name,) = dataset.split(split)
        assert np.array_equal(dataset.load(name).labels, frame(seed)[1])
    assert (dataset.test_split, dataset.split("valid")) == ("test", dataset.split("val"))
    (tmp_path / "valid/_classes.csv").write_text("Pixel Value, Class\n0, background\n1, floor")
    with pytest.raises(InputError, match="list different classes"):
        open_dataset(tmp_path)


def test_without_a_validation_split_a_tenth_is_held_out_but_never_of_the_test_split(tmp_path):
    dataset = open_dataset(write_roboflow(tmp_path, ["train"] * 10 + ["test"] * 10))
    assert (len(dataset.split("train")), len(dataset.split("val"))) == (9, 1)
    assert all(name.startswith("train/") for name in dataset.split("train") + dataset.split("val"))


@pytest.mark.parametrize(("listed", "scored"), [("frame 2", "frame 2"), ("", "frame 1")])
def test_a_listed_test_split_is_the_one_that_is_scored(tmp_path, listed, scored):
    write_folder(tmp_path, [frame(seed) for seed in range(3)], "\n".join(NAMES))
    (tmp_path / "val.txt").write_text("frame 1")
    (tmp_path / "test.txt").write_text(listed)
    dataset = open_dataset(tmp_path)
    assert dataset.split(dataset.test_split) == [scored]


def test_a_roboflow_project_with_a_background_of_its_own(tmp_path):
    dataset = open_dataset(
        write_roboflow(tmp_path, ["train"], "0, background\n1, background\n2, 7")
    )
    assert dataset.class_names == ("background", "7")
    assert np.array_equal(dataset.load(*dataset.split("train")).labels, frame()[1] == 2)


def test_cvats_masks_and_subsets(tmp_path):
    (tmp_path / "labelmap.txt").write_text(
        "# label:color_rgb:parts:actions\nfloor:10,20,200::\nshelf unit:255,0,0::\n"
        "wall:128,128,128::\n"
    )
    (tmp_path / "ImageSets/Segmentation").mkdir(parents=True)
    for seed, subset in enumerate(("Train", "Validation")):
        mask = write_image(tmp_path / f"SegmentationClass/day 1/F{seed}.png")
        save_labels(frame(seed)[1], mask, "RGB")
        (tmp_path / f"ImageSets/Segmentation/{subset}.txt").write_text(f"day 1/F{seed}\n")
    with pytest.raises(InputError, match=r"as CVAT's masks, it lacks JPEGImages/.*Save images"):
        open_dataset(tmp_path)
    for seed in range(2):
        write_image(tmp_path / f"JPEGImages/day 1/F{seed}.PNG")
    dataset = open_dataset(tmp_path)
    assert (dataset.split("train"), dataset.split("val")) == (["day 1/f0"], ["day 1/f1"])
    assert np.array_equal(dataset.load("day 1/f1").labels, frame(1)[1])


def write_camvid(root, prefix):
    for split in ("train", "val", "test"):
        write_image(root / split / f"{prefix}_{split}.png")
        ids = np.tile(np.arange(12)[:, None], 16)
        save_labels(ids, write_image(root / f"{split}annot/{prefix}_{split}.png"))
        files = (f"/SegNet/CamVid/{split}{end}/{prefix}_{split}.png" for end in ("", "annot"))
        (root / f"{split}.txt").write_text(" ".join(files))
    return root


def test_camvid_needs_no_class_list(tmp_path):
    dataset = open_dataset(write_camvid(tmp_path, "0016E5"))
    rows = names_of(dataset, *dataset.split(dataset.test_split))[:, 0]
    assert (rows[0], rows[3], rows[10], rows[11]) == ("sky", "road", "bicyclist", "")
    assert dataset.split("train") == ["train/0016e5_train"]
    assert not dataset.has_depth


def test_other_images_in_camvids_layout_do_not_get_its_classes(tmp_path):
    with pytest.raises(InputError, match=r"needs a classes\.txt"):
        open_dataset(write_camvid(tmp_path, "greenhouse"))
    (tmp_path / "classes.txt").write_text("\n".join("abcdefghijkl"))
    assert "".join(names_of(open_dataset(tmp_path), "val/greenhouse_val")[:, 0]) == "abcdefghijkl"
