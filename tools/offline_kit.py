"""Everything that a robot without a network needs, in one folder: wheels and encoders."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import typer
from packaging.requirements import Requirement

from depthseg_ros.bundle.encoder_weights import encoder_weights, place_in
from depthseg_ros.bundle.folder import Bundle, shipped_models
from depthseg_ros.io.files import new_folder
from trt_plugins.gpu import OLDEST_TRITON, triton_requirement

_ROOT = Path(__file__).resolve().parent.parent
_GLIBC_MINORS = range(35, 16, -1)  # Ubuntu 22.04's, and every older one


def copy_encoders(models: Iterable[str], folder: Path) -> None:
    encoders = (Bundle(model).model.architecture.encoder for model in models)
    for encoder in filter(None, encoders):
        place = place_in(folder, encoder)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(encoder_weights(encoder), place)


def needed_only_there(wheels: Path, python: str, machine: str) -> set[str]:
    """What the wheels need on the robot and not here: pip judges markers by the Python it is in."""
    here = {"extra": ""}
    there = here | {
        "python_version": ".".join(python.split(".")[:2]),
        "python_full_version": python,
        "platform_machine": machine,
    }
    packages = metadata.distributions(path=[str(wheel) for wheel in wheels.glob("*.whl")])
    lines = (line for package in packages for line in package.requires or ())
    return {
        str(need).partition(";")[0]
        for need in map(Requirement, lines)
        if need.marker and need.marker.evaluate(there) and not need.marker.evaluate(here)
    }


def main(
    folder: Path = Path("offline-kit"),
    python: str = "{}.{}".format(*sys.version_info),
    machine: str = platform.machine(),
    numpy: str = "numpy<2",
    cuda: int = 0,
    model: list[str] | None = None,
) -> None:
    """`python`, `machine` and `cuda` (the driver's major version, if any) are the robot's.

    The kit has the encoder of each `model`, or by default those of all the shipped models.
    """
    tags = [f"manylinux_2_{minor}_{machine}" for minor in _GLIBC_MINORS]
    target = [f"--platform={tag}" for tag in (*tags, f"manylinux2014_{machine}")]
    pip = [sys.executable, "-m", "pip", "--quiet"]
    with new_folder(folder) as kit:
        copy_encoders(model or shipped_models(), kit / "encoder")
        wheels = kit / "wheels"
        subprocess.run([*pip, "wheel", "--no-deps", "-w", wheels, _ROOT], check=True)
        wanted = [
            numpy,
            *([triton_requirement(OLDEST_TRITON), f"cuda-bindings=={cuda}.*"] if cuda else []),
        ]
        download = [*pip, "download", "-d", str(wheels), f"--python-version={python}", *target]
        download += ["--only-binary=:all:", *map(str, wheels.iterdir()), *wanted]
        subprocess.run(download, check=True)
        while overlooked := needed_only_there(wheels, python, machine).difference(download):
            download += sorted(overlooked)
            subprocess.run(download, check=True)
        (kit / "requirements.txt").write_text("\n".join(["depthseg_ros", *wanted, ""]), "utf-8")
    print(f"Wrote {folder}. Copy it to the robot; docs/install.md has the steps there.")


if __name__ == "__main__":
    typer.run(main)
