"""The launch files under the real `ros2 launch`, once the package is built and sourced."""

import json
import shutil
import subprocess

import pytest
import yaml

pytest.importorskip("launch_ros", reason="ros2 launch is not installed")
if not shutil.which("ros2") or subprocess.run(["ros2", "pkg", "prefix", "depthseg_ros"]).returncode:
    pytest.skip("depthseg_ros is not built and sourced", allow_module_level=True)

from depthseg_ros.resources import resource
from tools.harness import Process, pixels_of, wait_for

LAUNCH = ["ros2", "launch", "depthseg_ros"]
CAMERAS = yaml.safe_load((resource("config") / "cameras.yaml").read_bytes())


def launched(*arguments):
    """In place of the node's command, whose last `__ns:=` argument names the namespace."""

    def command(usual):
        namespace = next(word for word in usual if word.startswith("__ns:=")).removeprefix("__ns")
        return [*LAUNCH, "segmentation.launch.py", f"namespace{namespace}", *arguments]

    return command


def test_arguments_reach_the_node_and_ctrl_c_is_clean(start):
    arguments = "image:=cam/image_raw", "confidence_threshold:=1", "mask_classes:=floor,wall"
    robot = start("labels", "camera_info", command=launched(*arguments))
    info, image = robot.frame("camera_info").values()
    answer = robot.ask({"cam/camera_info": info, "cam/image_raw": image})
    assert answer["camera_info"].k[0] == pytest.approx(robot.camera.fx)
    assert (pixels_of(answer["labels"]) == 255).mean() > 0.5
    assert robot.process.interrupt() == 0
    assert "finished cleanly" in robot.process.log


@pytest.mark.parametrize("camera", CAMERAS)
def test_presets_subscribe_to_the_drivers_topics(start, camera):
    robot = start(command=launched(f"camera:={camera}"))
    for topic in CAMERAS[camera]["topics"].values():
        wait_for(lambda topic=topic: robot.node.count_subscribers(topic), topic)
    assert f"ready: {'outdoor' if camera == 'kitti' else 'indoor'}" in robot.process.log


def test_kitti_eval_writes_its_report_and_exits(labelled_kitti, tmp_path):
    for bag, status in ((labelled_kitti[1], 0), (tmp_path / "missing", 1)):
        with Process(
            [*LAUNCH, "kitti_eval.launch.py", f"bag:={bag}", f"output:={tmp_path}/report"]
        ) as run:
            assert run.popen.wait(120) == status, run.log
    assert json.loads((tmp_path / "report/report.json").read_text())["runs"]["live"]["frames"] == 3
