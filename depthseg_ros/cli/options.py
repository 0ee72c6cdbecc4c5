"""Options and output that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

from depthseg_ros.backends import BACKENDS, PRECISIONS

Item = TypeVar("Item")

STDERR = Console(stderr=True)

Model = Annotated[str | None, typer.Option(help="A shipped model's name, or a bundle's folder.")]
Backend = Annotated[str, typer.Option(help=f"{', '.join(BACKENDS)}.")]
Precision = Annotated[str, typer.Option(help=f"{', '.join(PRECISIONS)}.")]
Split = Annotated[
    str | None, typer.Option(help="A dataset's list of frames; its test list by default.")
]
UpdateCard = Annotated[
    bool, typer.Option("--update-card", help="Put the figures in the bundle's model card.")
]
Pose = Annotated[
    tuple[float, float, float] | None,
    typer.Option(metavar="HEIGHT PITCH ROLL", help="Metres above the ground, and radians."),
]
CalibrationFile = Annotated[
    str, typer.Option(help="A calibration file or KITTI folder; replaces CameraInfo and TF.")
]
Depth = Annotated[
    Path | None,
    typer.Option(exists=True, help="For pictures: a registered depth image, or a folder of them."),
]


def progress(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    return track(items, description, total=total or None, console=STDERR)


def print_table(rows: list[list[str]]) -> None:
    table = Table(*(Column(Text(heading), overflow="fold") for heading in rows[0]))
    for row in rows[1:]:
        table.add_row(*map(Text, row))  # as Text, brackets in a name are not markup
    Console().print(table)
