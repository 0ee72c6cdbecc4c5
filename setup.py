"""One package for both pip and colcon."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "depthseg_ros"
RESOURCES = ["config", "models", *(p.parent.as_posix() for p in Path("models").glob("*/*.json"))]


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path().glob(pattern) if path.is_file())


# Models and configurations go inside the Python package, where they are found without ROS.
inside = {f"{NAME}.{folder.replace('/', '.')}": folder for folder in RESOURCES}

setup(
    name=NAME,
    version="0.1.0",
    description="Real-time depth-aware semantic segmentation for ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[*find_packages(include=[f"{NAME}*", "trt_plugins"]), *inside],
    package_dir=inside,
    package_data={name: ["*.*"] for name in inside} | {NAME: ["py.typed", "evaluation/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files("launch/*.py")),
        (f"share/{NAME}/config", files("config/*")),
    ],
    install_requires=Path("requirements/robot.txt").read_text("utf-8").splitlines(),
    extras_require={
        "train": ["accelerate>=1.0", "onnxscript>=0.5", "timm>=1.0.15", "torch>=2.9"],
        "gpu": ["pycuda>=2024.1", "cuda-bindings>=12.6", "triton>=3.6"],
    },
    entry_points={
        "console_scripts": [
            f"depthseg = {NAME}.cli.__main__:main",
            f"segmentation_node = {NAME}.nodes.segmentation:main",
            f"evaluation_node = {NAME}.nodes.evaluation:main",
        ]
    },
)
