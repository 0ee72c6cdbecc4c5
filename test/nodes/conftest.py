import os
from contextlib import ExitStack

import pytest

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Humble always checks a message's types


@pytest.fixture(scope="session", autouse=True)
def isolated_dds():
    pytest.importorskip("rclpy")
    from tools.harness import isolate_dds

    isolate_dds()


@pytest.fixture
def start(scene):
    """Starts a node with the given parameters, and returns the robot around it."""
    from support.robot import Robot

    with ExitStack() as stack:
        yield lambda *outputs, **options: stack.enter_context(Robot(scene, outputs, **options))
