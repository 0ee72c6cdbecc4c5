"""Commands that prepare engines and bags."""

from pathlib import Path
from typing import Annotated

import typer

from depthseg_ros.cli import options
from depthseg_ros.runtime.cache import cache_folder
from depthseg_ros.runtime.segmenter import Segmenter
from depthseg_ros.sensors.kitti import open_recording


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
