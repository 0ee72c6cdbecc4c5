import shutil

import numpy as np
import pytest
from PIL import Image

from depthseg_ros.datasets import cityscapes
from depthseg_ros.errors import InputError
from depthseg_ros.io.images import read_colour, read_labels
from depthseg_ros.io.video import VideoReader

from support.command import depthseg, evaluate


def confusions(report):
    return {name: run["labels"]["confusion"] for name, run in report["runs"].items()}


def test_a_dataset_its_bag_and_a_folder_of_label_ids_score_alike(labelled_kitti, tmp_path):
    folder, bag = labelled_kitti
    expected = evaluate(folder, tmp_path / "dataset")
    assert expected["runs"]["lidar"]["frames_by_depth_source"] == {"lidar": 2, "estimated": 1}
    assert not expected["problems"]
    assert expected["runs"]["estimated"]["labels"]["pixel_accuracy"] > 85
    assert confusions(evaluate(bag, tmp_path / "bag")) == confusions(expected)

    (tmp_path / "truth").mkdir()
    for number, name in enumerate((folder / "val.txt").read_text().split()):
        shutil.copyfile(folder / f"semantic/{name}.png", tmp_path / f"truth/{number}.PNG")
    (tmp_path / "truth/Thumbs.db").touch()
    options = "--labels", tmp_path / "truth", "--depth-source", "estimated"
    from_folder = confusions(evaluate(bag, tmp_path / "folder", *options))
    assert from_folder == {"estimated": confusions(expected)["estimated"]}


def test_a_bag_without_labels_gives_depth_error_timing_and_a_video(kitti2bag, tmp_path):
    shutil.copyfile(kitti2bag, named := tmp_path / "<b>&co.bag")
    runs = evaluate(named, tmp_path / "report")["runs"]
    assert runs["lidar"]["labels"] is None
    assert runs["lidar"]["depth"]["abs_rel"] < 0.05 < runs["estimated"]["depth"]["abs_rel"] < 0.25
    assert "gradient" not in runs["estimated"]["depth"]
    assert runs["lidar"]["depth_by_distance"]["10 to 20 m"]["abs_rel"] < 0.05
    assert runs["lidar"]["latency_ms"]["p50"] > 0
    frames = list(VideoReader(tmp_path / "report/video.mp4"))
    assert len(frames) == 3
    assert frames[0].rgb.shape == (704, 1280, 3)
    assert np.std(frames[0].rgb[:386]) > 20
    assert frames[2].seconds == pytest.approx(0.206)
    page = (tmp_path / "report/report.html").read_text()
    assert "<th>beyond 40 m</th>" in page
    assert "&lt;b&gt;&amp;co.bag" in page
    assert "</span>traffic sign</span>" in page  # the legend, though no class is scored
    assert page.count('src="') == page.count('src="data:') > 6


def test_other_label_spaces_are_errors_and_leave_nothing(labelled_kitti, tmp_path):
    for source in labelled_kitti:
        with pytest.raises(InputError, match="label spaces differ"):
            depthseg("eval", source, "--model", "indoor", "-o", tmp_path / "report")
    with pytest.raises(InputError, match="this input offers lidar, estimated"):
        depthseg("eval", labelled_kitti[1], "--depth-source", "sensor", "-o", tmp_path / "report")
    assert not list(tmp_path.iterdir())


def test_stress_scores_the_same_pixels_cleanly_and_not(data, tmp_path):
    for name in ("rgb", "depth", "labels"):
        (tmp_path / name).symlink_to(data / "nyudv2" / name)
    (tmp_path / "test.txt").write_text("0003\n0004\n0005")
    report = evaluate(tmp_path, tmp_path / "report", "--stress", "--model=fast", "--frames=1")
    assert report["source"] == "1 of the 3 frames of NYUDv2 test"
    clean, faulty, centre, zoomed, *poor = map(np.array, confusions(report).values())
    for one, other in ((clean, faulty), (centre, zoomed), *((clean, each) for each in poor)):
        assert np.array_equal(one.sum(1), other.sum(1))
        assert not np.array_equal(one, other)
    scores = report["runs"]["clean"]["labels"]
    assert scores["edge_accuracy"] < scores["pixel_accuracy"]
    assert 0.4 < centre.sum() / clean.sum() < 0.6
    darkest = report["runs"]["3% of the light"]["labels"]
    assert darkest["pixel_accuracy"] < report["runs"]["clean"]["labels"]["pixel_accuracy"]
    assert darkest["ece"] > 0


def test_stress_without_depth_images_scores_poor_images(labelled_kitti, tmp_path):
    folder, bag = labelled_kitti
    runs = evaluate(folder, tmp_path / "report", "--stress", "--frames=1")["runs"]
    assert list(runs) == ["clean", "12% of the light", "3% of the light", "21 px of motion blur"]
    with pytest.raises(InputError, match="--frames would do nothing with a bag"):
        depthseg("eval", bag, "--frames=1")


def test_grouped_classes_score_a_dataset_and_its_bag_alike(labelled_kitti, tmp_path):
    (tmp_path / "mine.yaml").write_text("vehicle: [car, truck, bus]\nway: [road, sidewalk]")
    options = "--classes", tmp_path / "mine.yaml", "--depth-source", "estimated"
    dataset, bag = (evaluate(source, tmp_path / source.name, *options) for source in labelled_kitti)
    assert confusions(dataset) == confusions(bag)
    iou = dataset["runs"]["estimated"]["labels"]["iou"]
    assert list(iou) == ["vehicle", "way"]
    assert min(iou.values()) > 85


def test_ground_truth_with_its_own_classes_and_no_depth(data, tmp_path):
    """A KITTI frame, labelled and laid out as CamVid is."""
    kitti, root = data / "kitti_semantics", tmp_path / "CamVid"
    name = (kitti / "val.txt").read_text().split()[0]
    camvid_ids = np.full(256, 11, np.uint8)
    for own, theirs in {"sky": 0, "building": 1, "road": 3, "vegetation": 5, "car": 8}.items():
        camvid_ids[cityscapes.NAMES.index(own)] = theirs
    truth = camvid_ids[cityscapes.to_train_ids(read_labels(kitti / f"semantic/{name}.png"))]
    rgb = read_colour(next(kitti.glob(f"image_2/{name}.*")))
    for number, split in enumerate(("train", "val", "test")):
        for folder, pixels in {split: rgb, f"{split}annot": truth}.items():
            (root / folder).mkdir(parents=True)
            picture = Image.fromarray(pixels).crop((380, 10, 860, 370))
            picture.save(root / folder / f"0001TP_00{number}.png")

    report = evaluate(root, tmp_path / "shipped")
    [(source, run)] = report["runs"].items()
    assert (source, run["depth"], report["options"]) == ("estimated", None, "--set classes=camvid")
    assert run["labels"]["iou"]["road"] > 90
    assert "Depth RMS" not in (tmp_path / "shipped/report.html").read_text()

    # In another order, and with a class that the ground truth lacks.
    lines = [f"{name}: []" for name in run["labels"]["iou"] if name not in ("road", "sky")]
    (tmp_path / "mine.yaml").write_text("\n".join(["Road: road", "rest: '*'", *lines]))
    options = "--model", "outdoor", "--classes", tmp_path / "mine.yaml"
    with pytest.raises(InputError, match="which lack sky"):
        evaluate(root, tmp_path / "mine", *options)
    (tmp_path / "mine.yaml").write_text("\n".join(["Road: road", "rest: '*'", *lines, "sky: sky"]))
    iou = evaluate(root, tmp_path / "mine", *options)["runs"]["estimated"]["labels"]["iou"]
    assert (iou["Road"] > 90, iou["rest"]) == (True, None)
