"""Commands that prepare models, engines and bags."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from depthseg_ros.cli import options
from depthseg_ros.errors import DepthsegError
from depthseg_ros.runtime.cache import cache_folder
from depthseg_ros.runtime.segmenter import Segmenter
from depthseg_ros.sensors.datasets import open_dataset
from depthseg_ros.sensors.kitti import open_recording


def train(
    config: Annotated[Path, typer.Argument(help="A training configuration, as in config/.")],
    dataset: Annotated[Path, typer.Argument(help="The dataset's folder.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The run's folder; runs/NAME by default.")
    ] = None,
) -> None:
    """Train a model, or resume the run that is in the output folder."""
    with _needs_training_extra():
        from depthseg_ros.training.config import TrainingConfig
        from depthseg_ros.training.train import train as run_training

    settings = TrainingConfig.load(config)
    run = output or Path("runs") / settings.name
    run_training(settings, open_dataset(dataset), run, cache_folder() / "views")
    typer.echo(f"Trained {run}. Next: depthseg export RUN BUNDLE")


def export(
    run: Annotated[Path, typer.Argument(help="The folder that `train` wrote.")],
    bundle: Annotated[Path, typer.Argument(help="A new folder for the bundle.")],
) -> None:
    """Turn a finished run into a bundle that the node can load."""
    with _needs_training_extra():
        from depthseg_ros.training.export import export as write_bundle

    write_bundle(run, bundle)
    typer.echo(f"Wrote {bundle}")


def build_engine(model: options.Model = None, precision: options.Precision = "auto") -> None:
    """Build, check and cache TensorRT engines for this GPU, so that the node starts quickly."""
    segmenter = Segmenter(model or "indoor", "tensorrt", precision=precision)
    typer.echo(f"{segmenter.backend} reproduces the reference; engines are in {cache_folder()}")


def kitti_to_bag(
    folder: Annotated[
        Path,
        typer.Argument(
            exists=True,
            file_okay=False,
            help="A raw drive, an odometry sequence, or the labelled 2015 frames.",
        ),
    ],
    bag: Annotated[Path, typer.Argument(help="A new folder for the bag.")],
    split: Annotated[
        str | None, typer.Option(help="Of the labelled frames, only those in SPLIT.txt.")
    ] = None,
) -> None:
    """Turn KITTI data into a ROS 2 bag (MCAP)."""
    from depthseg_ros.bags.kitti import write_kitti_bag

    recording = open_recording(folder, split)
    captures = options.progress(recording.captures, "Writing", len(recording.captures))
    write_kitti_bag(captures, recording.lidar_to_camera, bag)
    typer.echo(f"Wrote {bag}")


@contextmanager
def _needs_training_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DepthsegError(
            f"{error.name} is not installed; in the checkout, run: pip install '.[train]'"
        ) from error
