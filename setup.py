"""One package for both pip and colcon."""

from os.path import relpath
from pathlib import Path

from setuptools import find_packages, setup

NAME = "depthseg_ros"
ROOT = Path(__file__).resolve().parent  # `colcon build --symlink-install` runs a link to this file


def files(pattern: str) -> list[str]:
    return sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))


# Models and configurations go inside the Python package, where they are found without ROS.
folders = [path for path in files("config/*") + files("models/*") if (ROOT / path).is_dir()]
folders += ["config", "models"]
inside = {f"{NAME}.{folder.replace('/', '.')}": relpath(ROOT / folder) for folder in folders}

setup(
    name=NAME,
    version="0.4.0",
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
        (f"share/{NAME}/config", files("config/*.*")),
    ],
    install_requires=(ROOT / "requirements/robot.txt").read_text("utf-8").splitlines(),
    extras_require={
        "train": [
            "accelerate>=1.0",
            "h5py>=3.6",
            "numba>=0.59",
            "onnxscript>=0.5",
            "pycocotools>=2.0.7",
            "tensorboard>=2.14",
            "timm>=1.0.15",
            "torch>=2.9",
        ],
        "gpu": ["pycuda>=2025.1", "cuda-bindings>=12.6", "triton>=3.6,<3.10"],
    },
    entry_points={
        "console_scripts": [
            f"depthseg = {NAME}.cli.__main__:main",
            f"segmentation_node = {NAME}.nodes.segmentation:main",
            f"evaluation_node = {NAME}.nodes.evaluation:main",
        ]
    },
)
