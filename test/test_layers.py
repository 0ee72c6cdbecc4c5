"""Imports run one way, so a robot needs neither PyTorch nor, offline, ROS."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "depthseg_ros"
# Each may import those before it.
ORDER = (
    *("errors", "arrays", "labels", "colours", "resources", "settings", "parameters"),
    "low_light",
    *("geometry", "depth", "messages", "io", "sync.roles", "frame", "sync", "io.bags", "sources"),
    *(
        "datasets",
        "bundle",
        "nn",
        "backends",
        "classes",
        "objects",
        "blank",
        "view",
        "result",
        "memory",
        "stream",
        "segmenter",
    ),
    *("outputs", "evaluation", "picking", "training", "nodes", "cli", "__init__"),
)
RESTRICTED = {
    "rclpy": ("nodes",),
    "torch": ("nn", "training", "backends.pytorch"),
    "depthseg_ros.nn": ("nn", "training", "backends.pytorch"),
    "depthseg_ros.training": ("training", "cli"),
}


def within(module, package):
    return f"{module}.".startswith(f"{package}.")


def layer_of(module):
    return ORDER.index(max((layer for layer in ORDER if within(module, layer)), key=len))


def imports():
    for path in PACKAGE.rglob("*.py"):
        importer = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        module = ast.parse(path.read_bytes())
        module.body = [s for s in module.body if not ast.unparse(s).startswith("if TYPE_CHECKING")]
        for node in ast.walk(module):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    yield importer, f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")


def test_imports_run_one_way():
    backwards = [
        (importer, module)
        for importer, module in imports()
        if within(module, "depthseg_ros")
        and layer_of(module.removeprefix("depthseg_ros.")) > layer_of(importer)
    ]
    assert not backwards


def test_heavy_libraries_stay_where_they_belong():
    strays = [
        (importer, module)
        for importer, module in imports()
        for library, homes in RESTRICTED.items()
        if within(module, library) and not any(within(importer, home) for home in homes)
    ]
    assert not strays
