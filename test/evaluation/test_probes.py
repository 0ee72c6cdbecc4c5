"""The probes, on drawn scenes and on estimators whose cue is known."""

import json
from functools import cache

import numpy as np
import onnx
import pytest
from PIL import Image

from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.probes.camera_pose import LENS
from depthseg_ros.evaluation.probes.camera_shape import CameraShapes
from depthseg_ros.evaluation.probes.scenes import Scenes
from depthseg_ros.evaluation.probes.suite import probe
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.geometry.ground import CameraPose

from support.command import depthseg

CAMERA, POSE = Camera(480, 300, 300, 300, 239.5, 119.5), CameraPose(1.5, 0, 0)
PALETTE = SKY, ROAD, CAR = (90, 160, 255), (70, 130, 70), (255, 0, 0)
FAR = 200


def street():
    labels = np.zeros((300, 480), np.uint8)
    labels[120:] = 1
    labels[140:220, 20:110] = 2
    rgb = np.array(PALETTE, np.uint8)[labels]
    frame = LabelledFrame(rgb, CAMERA, labels, np.zeros(labels.shape, np.float32), POSE)
    return Scenes([frame], ("sky", "road", "car"), PALETTE, "drawing")


def ground(camera, pose=POSE):
    return (pose.height / pose.descent(camera).clip(pose.height / FAR)).astype(np.float32)


def inserted(rgb):
    """Whatever in the middle of the image is neither sky nor road."""
    found = np.all([np.abs(rgb - np.array(colour)).sum(2) > 60 for colour in (SKY, ROAD)], 0)
    found[:, : rgb.shape[1] // 4] = False
    return found, np.flatnonzero(found.any(1))


def reads_the_row(rgb, camera, _pose):
    depth, (found, rows) = ground(camera), inserted(rgb)
    return np.where(found, depth[rows[-1], 0], depth) if len(rows) else depth


def reads_the_size(rgb, camera, _pose):
    depth, (found, rows) = ground(camera), inserted(rgb)
    return np.where(found, np.float32(camera.fy * 1.2 / len(rows)), depth) if len(rows) else depth


def finds_the_horizon(rgb, camera, _pose):
    columns = np.arange(rgb.shape[1] // 3, rgb.shape[1])
    sky = (np.abs(rgb - np.array(SKY)).sum(2) < 110)[:, columns].sum(0)
    slope, offset = np.polyfit((columns - camera.cx) / camera.fx, (sky - camera.cy) / camera.fy, 1)
    return ground(camera, CameraPose.from_down(POSE.height, np.array([-slope, 1, -offset])))


def needs_a_shadow(rgb, camera, pose):
    return reads_the_row(rgb, camera, pose) if (rgb.max(2) < 40).any() else ground(camera)


@cache
def figures(estimator):
    return probe(estimator, street(), "car").figures


@pytest.mark.parametrize(("estimator", "position"), [(reads_the_row, 1), (reads_the_size, 0)])
def test_position_is_told_from_size(estimator, position):
    found = figures(estimator)
    slopes = [
        found[f"Distance slope, {cues}"] for cues in ("both cues", "position alone", "size alone")
    ]
    assert slopes == pytest.approx([1, position, 1 - position], abs=0.05)


@pytest.mark.parametrize(("estimator", "slope"), [(reads_the_row, 0), (finds_the_horizon, 1)])
def test_an_assumed_pose_is_told_from_one_that_is_seen(estimator, slope):
    found = figures(estimator)
    assert found["Horizon slope, pose withheld"] == pytest.approx(slope, abs=0.1)
    assert found["Roll slope, pose withheld"] == pytest.approx(slope, abs=0.1)
    assert (found["Depth change (%), 5 degrees of roll, told the lens"] < 2) == bool(slope)


def test_an_estimator_that_uses_what_it_is_told_does_not_drift():
    found = figures(lambda _, camera, pose: ground(camera, pose or POSE))
    assert max(value for name, value in found.items() if name.endswith("lens and pose")) < 0.5


def test_depth_that_goes_with_the_images_shape_is_found_out():
    def by_shape(estimator):
        windows = CameraShapes(scenes := street())
        windows.run(estimator, scenes.frames[0])
        return [windows.finding.median(LENS, shape) for shape in ("16:9", "4:3", "3:4", "9:16")]

    assert by_shape(lambda _, camera, _pose: ground(camera)) == pytest.approx([0] * 4, abs=0.01)
    stretched = by_shape(lambda _, camera, _pose: ground(camera) * camera.height / camera.width)
    assert stretched == pytest.approx([-10, 20, 113, 184], abs=0.5)


@pytest.mark.parametrize(("estimator", "seen"), [(reads_the_row, 100), (needs_a_shadow, 0)])
def test_needing_a_shadow_is_found_out(estimator, seen):
    found = figures(estimator)
    assert found["Unknown shapes seen (%), with a shadow"] == 100
    assert found["Unknown shapes seen (%), without a shadow"] == seen


def test_reading_colour_is_found_out():
    found = figures(lambda rgb, camera, _: ground(camera) * (1 + rgb[..., 1] / np.float32(100)))
    assert found["Depth change (%), greyscale"] > 5
    assert found["Depth change (%), label colours"] == 0


def test_an_onnx_model_on_a_users_images(data, tmp_path):
    text = """<ir_version: 8, opset_import: ["": 13]>
        rows (float[N, 3, 48, 160] image) => (float[N, 48, 160] disparity) {
            grey = ReduceMean <axes = [1], keepdims = 0> (image)
            disparity = Add(grey, ramp)
        }"""
    model = onnx.parser.parse_model(text)
    ramp = 1000 * np.linspace(-1, 1, 48, dtype=np.float32).clip(0.01)[:, None]
    model.graph.initializer.append(onnx.numpy_helper.from_array(ramp, "ramp"))
    onnx.save(model, tmp_path / "<rows>.onnx")
    (tmp_path / "images").mkdir()
    Image.open(next((data / "kitti_raw").rglob("image_02/data/*0.png"))).save(
        tmp_path / "images/a.PNG"
    )
    command = "probe", tmp_path / "images", "--model=outdoor", "--onnx", tmp_path / "<rows>.onnx"
    with pytest.raises(InputError, match="needs --gives and --takes"):
        depthseg(*command, "-o", tmp_path / "report")
    depthseg(*command, "--gives=disparity", "--takes=0-1", "-o", tmp_path / "report")
    report = json.loads((tmp_path / "report/report.json").read_text())
    assert report["labels"] == "model-labelled by outdoor"
    assert report["figures"]["Horizon slope, pose withheld"] == pytest.approx(0, abs=0.05)
    assert "&lt;rows&gt;.onnx" in (tmp_path / "report/report.html").read_text()
