"""What the live node says of its estimate."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import Imu

from tools.conversions import pixels_of
from tools.harness import wait_for

from support.robot import lent


def test_the_fallback_is_calibrated_by_the_time_the_sensor_drops_out(start):
    robot = start("depth")
    depth, random = robot.depth * np.float32(0.7), np.random.default_rng(0)

    def off_by():
        estimate = pixels_of(robot.ask(robot.frame("camera_info"))["depth"])
        return abs(np.log(np.median(depth[depth > 0] / estimate[depth > 0])))

    def learnt():
        robot.depth = depth * random.normal(1, 0.002, depth.shape).astype(np.float32)
        robot.ask(robot.frame("camera_info", "depth"))
        return robot.diagnostics.get("estimate scale", "1.000") != "1.000"

    before = off_by()
    wait_for(learnt, "a scale")
    errors = [float(robot.diagnostics[f"estimate error{kind} (%)"]) for kind in ("", ", unscaled")]
    assert errors[0] < errors[1]
    robot.withdraw("depth")
    assert off_by() < 0.03 < before


def test_a_pose_or_lens_that_training_lacked_is_a_warning(start):
    robot = start(camera_height=6.0, imu_topic="imu")
    robot.camera = robot.camera.cropped(0.25)[0].resized((640, 480))
    frame = robot.frame("camera_info")
    imu = Imu(header=frame["image"].header)
    imu.linear_acceleration.y, imu.linear_acceleration.z = -9.81 * np.cos(0.3), -9.81 * np.sin(0.3)
    robot.publish({"imu": imu})
    robot.ask(frame)
    message = robot.wait_for_status("estimated depth may be off: the height is 6 m").message
    assert "the focal length is" in message
    assert robot.diagnostics["camera pose"].startswith("6.00 m, pitch 17.2°")


def test_a_low_camera_is_a_warning_only_while_it_has_no_depth(start):
    robot = start(camera_height=0.1)
    robot.ask(robot.frame("camera_info", "depth"))
    robot.wait_for_value("depth source", "sensor")
    assert "estimated depth" not in robot.status.message
    robot.ask(robot.frame("camera_info"))
    robot.wait_for_status("estimated depth may be off: the height is 0.1 m")


def test_no_pose_is_shown_for_a_model_that_takes_none(start, tiny_bundle):
    robot = start(model=str(tiny_bundle), backend="openvino", camera_height=1.0)
    robot.ask(robot.frame("camera_info"))
    robot.wait_for_value("depth source", "estimated")
    assert "camera pose" not in robot.diagnostics


def test_a_model_without_an_estimate_says_so(start, fast):
    def load(**arguments):
        segmenter = lent(fast)(**arguments)
        architecture = fast.model.architecture.model_copy(
            update={"estimator": False, "convolution": "plain"}
        )
        segmenter.model = fast.model.model_copy(update={"architecture": architecture})
        return segmenter

    robot = start("labels", "depth", load=load)
    assert np.isnan(pixels_of(robot.ask(robot.frame())["depth"])).all()
    robot.wait_for_value("depth source", "none")
    assert "no depth estimate" in robot.diagnostics["estimated depth"]
