import csv
import json
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from PIL import Image
from rosbags.highlevel import AnyReader

from depthseg_ros.errors import BackendError, InputError
from depthseg_ros.io.bags.reader import Bag
from depthseg_ros.io.images import list_images, read_colour, read_depth, read_labels
from depthseg_ros.io.video import VideoReader
from depthseg_ros.outputs.topics import TOPICS
from depthseg_ros.parameters import BagParameters
from depthseg_ros.stream import Stream

from support import bags
from support.command import depthseg
from support.videos import damage_packet, write_video

FAST = "--model", "fast", "--set", "threads=1"


def segment(source, output, *options):
    return depthseg("segment", source, "-o", output, *FAST, *options)


def test_an_image_with_depth(fast, scene, tmp_path):
    rgb, millimetres = scene[0], (1000 * scene[1]).astype(np.uint16)
    Image.fromarray(rgb).save(tmp_path / "bike.png")
    Image.fromarray(millimetres).save(tmp_path / "depth.png")
    options = (
        "--depth",
        tmp_path / "depth.png",
        "--write",
        "labels",
        "--write",
        "depth",
        "--write",
        "objects",
    )
    assert segment(tmp_path / "bike.png", tmp_path / "out", *options).exit_code == 0
    expected = fast.segment(rgb, millimetres / np.float32(1000))
    assert np.array_equal(read_labels(tmp_path / "out/labels/bike.png"), expected.labels)
    assert np.array_equal(read_depth(tmp_path / "out/depth/bike.tiff"), expected.depth)
    things = json.loads((tmp_path / "out/objects/bike.json").read_text())
    assert (
        [thing["class"] for thing in things]
        == [fast.class_names[o.label] for o in expected.objects]
        != []
    )
    with pytest.raises(InputError, match="exists already"):
        segment(tmp_path / "bike.png", tmp_path / "out")


def test_a_folder_as_people_keep_it(fast, scene, tmp_path, caplog):
    folder, picture = tmp_path / "größe [1]", Image.fromarray(scene[0])
    folder.mkdir()
    picture.convert("RGBA").save(folder / "a.PNG")
    picture.save(folder / "a.bmp")
    picture.transpose(Image.FLIP_LEFT_RIGHT).save(folder / "mirrored.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.rotate(90, expand=True).save(folder / "phone.png", exif=turned)
    unreadable = "broken.jpg", "IMG_1.HEIC", "web.avif"
    for stray in ("notes.txt", "._a.png", *unreadable):
        (folder / stray).write_text("not an image")
    run = segment(folder, tmp_path / "out")
    assert run.exit_code == 1
    assert "Labelled 4 of 7" in run.output
    assert all(name in caplog.text for name in unreadable)
    for name in ("a.PNG", "a.bmp", "phone"):  # so none remembers the one before
        labels = read_labels(tmp_path / f"out/labels/{name}.png")
        assert np.array_equal(labels, fast.segment(scene[0]).labels)


def test_frames_named_by_timestamps_are_one_camera_and_pair_with_depth(data, fast, tmp_path):
    colour, depth = data / "kinect/rgb", data / "kinect/depth"
    segment(colour, tmp_path / "out", "--depth", depth, "--depth-scale", 5000)
    stream = fast.stream(depth_unit=1 / 5000)
    for image, readings in zip(list_images(colour), list_images(depth), strict=True):
        rgb, values = read_colour(image), np.asarray(Image.open(readings))
        expected = stream.segment(rgb, values, stamp=float(image.stem))
        assert np.array_equal(read_labels(tmp_path / "out/labels" / image.name), expected.labels)
    assert not np.array_equal(expected.labels, fast.segment(rgb, values / np.float32(5000)).labels)


def test_a_doubted_depth_unit_is_told_once(data, tmp_path, caplog):
    segment(data / "kinect/rgb", tmp_path / "out", "--depth", data / "kinect/depth")
    assert len([message for message in caplog.messages if "depth_unit" in message]) == 1


def test_a_video_keeps_its_times_and_loses_only_the_damaged_frame(tmp_path):
    damage_packet(write_video(tmp_path / "clip.avi", "mjpeg", [0, 1, 2, 9]), 1)
    run = segment(tmp_path / "clip.avi", tmp_path / "out")
    assert (run.exit_code, "Labelled 3 of 4" in run.output) == (1, True)
    names = [path.stem for path in list_images(tmp_path / "out/labels")]
    assert names == ["000000", "000002", "000003"]
    seconds = [frame.seconds for frame in VideoReader(tmp_path / "out/overlay.mp4")]
    assert seconds == pytest.approx([0, 2 / 30, 9 / 30], abs=0.001)


def test_parameters_act_on_pictures(fast, scene, tmp_path):
    Image.fromarray(scene[0][::-1, ::-1]).save(tmp_path / "a.png")
    (tmp_path / "mine.yaml").write_text("ground: [floor, floor mat]\nrest: '*'")
    options = ["--classes", tmp_path / "mine.yaml", "--write", "labels", "--write", "mask"]
    options += ["--set", "rotation=180", "--set", "mask_classes=ground"]
    segment(tmp_path / "a.png", tmp_path / "out", *options)
    labels = read_labels(tmp_path / "out/labels/a.png")
    floor = fast.segment(scene[0]).labels[::-1, ::-1] == fast.class_names.index("floor")
    assert np.mean((labels == 0) == floor) > 0.95
    assert np.array_equal(read_labels(tmp_path / "out/mask/a.png") > 0, labels == 0)
    with (tmp_path / "out/palette.csv").open() as file:
        assert [row["name"] for row in csv.DictReader(file)][:2] == ["ground", "rest"]


def test_a_bag_is_copied_whole_with_every_output_added(kitti2bag, fast, tmp_path):
    options = [word for name in TOPICS for word in ("--write", name)]
    options += ["--set", "mask_classes=wall", "--camera-pose", 1.65, 0, 0]
    options += ["--set", "trust_sensors=true"]  # a street is farther than any room
    assert segment(kitti2bag, tmp_path / "out", *options).exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    with AnyReader([kitti2bag]) as before, AnyReader([tmp_path / "out"]) as after:
        expected = {name: topic.msgcount for name, topic in before.topics.items()}
        expected |= {f"/segmentation/{name}": 3 for name in TOPICS}
        expected["/segmentation/label_info"] = 1
        assert {name: topic.msgcount for name, topic in after.topics.items()} == expected
        for connection, _, data in after.messages():
            after.deserialize(data, connection.msgtype)
    bag = Bag(tmp_path / "out", BagParameters(camera_height=1.65))
    stream = fast.stream(trust_sensors=True)
    for item, labels in zip(bag.frames(), bag.messages("/segmentation/labels"), strict=True):
        result = stream.segment_frame(item.frame)
        assert (labels.header, result.depth_source) == (item.image.message.header, "lidar")
        assert np.array_equal(labels.data, result.labels.ravel())


def test_depth_scale_and_classes_act_on_a_bag(tmp_path):
    depth = np.full((120, 160), 10_000, np.uint16)
    path = bags.write_viewer_bag(tmp_path / "viewer.bag", "1", depth, 0.001)
    options = "--depth-scale", 5000, "--classes", "navigation", "--write", "depth"
    segment(path, tmp_path / "out", *options)
    bag = Bag(tmp_path / "out", BagParameters())
    [depth], [info] = bag.messages("/segmentation/depth"), bag.messages("/segmentation/label_info")
    assert np.nanmedian(depth.data.view(np.float32)) == pytest.approx(2)
    assert len(info.class_map) < 10


def fail_at_the_third_frame(monkeypatch, error):
    segment_frame, numbers = Stream.segment_frame, count()

    def failing(*arguments, **options):
        if next(numbers) == 2:
            raise error
        return segment_frame(*arguments, **options)

    monkeypatch.setattr(Stream, "segment_frame", failing)


def test_ctrl_c_keeps_what_was_labelled_under_another_name(monkeypatch, tmp_path, caplog):
    fail_at_the_third_frame(monkeypatch, KeyboardInterrupt())
    assert segment(write_video(tmp_path / "clip.mp4", "libx264"), tmp_path / "out").exit_code
    [kept] = tmp_path.glob("*out*")
    assert kept.name.startswith("out-unfinished-")
    assert str(kept) in caplog.text
    assert [path.stem for path in list_images(kept / "labels")] == ["000000", "000001"]
    assert len(list(VideoReader(kept / "overlay.mp4"))) == 2


def test_a_failure_keeps_a_whole_bag_of_what_was_labelled(monkeypatch, tmp_path):
    fail_at_the_third_frame(monkeypatch, BackendError("the device is gone"))
    bags.write_ros2(tmp_path / "bag", bags.images(range(9)))
    with pytest.raises(BackendError, match="the device is gone"):
        segment(tmp_path / "bag", tmp_path / "out")
    with AnyReader(list(tmp_path.glob("out-unfinished-*"))) as kept:
        counts = {name: topic.msgcount for name, topic in kept.topics.items()}
    assert counts["/segmentation/labels"] == counts["/camera/image_raw"] == 2


def test_a_run_that_wrote_no_frame_leaves_nothing(scene, tmp_path):
    Image.fromarray(scene[0]).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="unicorn"):
        segment(
            tmp_path / "a.png", tmp_path / "out", "--write", "mask", "--set", "mask_classes=unicorn"
        )
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


@pytest.mark.parametrize("torn", [False, True])
def test_a_database_is_read_to_its_end_though_threads_take_turns_with_it(tmp_path, torn):
    database = bags.write_ros2(tmp_path / "bag", bags.images(range(6)), "SQLITE3")
    if torn:
        database.write_bytes(database.read_bytes()[:-30_000])
    segment(database, tmp_path / "out")
    counts = Bag(tmp_path / "out", BagParameters()).recording.counts
    assert counts["/segmentation/labels"] == counts["/camera/image_raw"] == 6 - torn


def test_an_error_is_one_line_and_status_1(tmp_path):
    (tmp_path / "clip.mp4").write_text("not a video")
    command = [
        sys.executable,
        "-m",
        "depthseg_ros.cli",
        "segment",
        tmp_path / "clip.mp4",
        "-o",
        tmp_path / "out",
    ]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr, (tmp_path / "out").exists()) == (
        1,
        False,
        False,
    )
    assert "clip.mp4 is not an image, a bag or a video" in run.stderr
