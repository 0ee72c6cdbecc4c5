"""Imports run one way, so a robot needs neither PyTorch nor, offline, ROS."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "depthseg_ros"
MAY_IMPORT = {
    "sensors": set(),
    "nn": {"torch"},
    "runtime": {"sensors"},
    "bags": {"sensors", "runtime"},
    "evaluation": {"sensors", "runtime", "bags"},
    "nodes": {"sensors", "runtime", "bags", "evaluation", "rclpy"},
    "training": {"sensors", "runtime", "evaluation", "nn", "torch"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        modules = [
            f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        ]
        used = {module.removeprefix("depthseg_ros.").partition(".")[0] for module in modules}
        allowed = (
            MAY_IMPORT[layer] | {layer} | ({"nn", "torch"} if path.stem == "pytorch" else set())
        )
        assert used & {*MAY_IMPORT, "cli", "torch", "rclpy"} <= allowed, path
