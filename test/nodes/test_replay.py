"""Bags through the live node."""

import json

import pytest

pytest.importorskip("rclpy")
pytest.importorskip("tf2_msgs")

from tools.harness import Process, node_command

from support.command import evaluate


@pytest.fixture(scope="module")
def replay(data):
    shared = {"model": "outdoor", "rectified": "true"}
    with Process(node_command("segmentation", "/replay", **shared)):

        def run(bag, output, **parameters):
            command = node_command(
                "evaluation", "/replay", bag=bag, output=output, **shared, **parameters
            )
            with Process(command) as evaluation:
                assert evaluation.popen.wait(120) == 0, evaluation.log
            return json.loads((output / "report.json").read_text())

        yield run


def test_lockstep_gives_the_offline_confusion_matrix(replay, labelled_kitti, tmp_path):
    bag = labelled_kitti[1]
    live = replay(bag, tmp_path / "live")
    offline = evaluate(bag, tmp_path / "offline", "--depth-source", "lidar")["runs"]["lidar"]
    assert live["frames_dropped"] == 0
    assert live["runs"]["live"]["labels"] == offline["labels"] | {"ece": None}
    assert live["runs"]["live"]["frames_by_depth_source"] == offline["frames_by_depth_source"]


def test_real_time_reports_drops_and_latency(replay, kitti2bag, tmp_path):
    report = replay(kitti2bag, tmp_path / "live", mode="realtime")
    run = report["runs"]["live"]
    assert run["frames"] + report["frames_dropped"] == 3
    assert run["frames_by_depth_source"]["lidar"] >= 1
    assert run["latency_ms"]["p50"] > 0
