"""`depthseg segment` and `eval` on a folder, a video and a bag, in this process."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple
from unittest.mock import patch

import numpy as np
import psutil
import typer
from typer.testing import CliRunner

from benchmarks.recordings import record
from benchmarks.stand_in import stand_in_for
from benchmarks.timing import median_ms
from depthseg_ros import Segmenter
from depthseg_ros.arrays import Array
from depthseg_ros.cli.__main__ import app as depthseg
from depthseg_ros.cli.shared_options import SharedOptions
from depthseg_ros.geometry.projection import readings_as_points
from depthseg_ros.io.allocator import reuse_freed_memory
from tools.scene import motorcycle

app = typer.Typer(help=__doc__)

_FILLING, _DRAINING = 8, 4  # passes at each end, during which the queues hide reading or writing
_SMALL, _TEN_TIMES_AS_LARGE = (608, 342), (1920, 1080)

Frames = Annotated[int, typer.Option(min=_FILLING + _DRAINING + 8)]


class Pace(NamedTuple):
    """For each pass through the network; `eval` makes one for each source of depth."""

    ms: float
    core_ms: float
    early_mb: float  # resident, at most, over the first tenth of the passes
    peak_mb: float


@contextmanager
def paced(segmenter: Segmenter) -> Iterator[list[Pace]]:
    """The list gets the pace at which the block kept the back end going."""
    encode, process = segmenter._backend.encode, psutil.Process()
    passes: list[tuple[float, float, float]] = []
    paces: list[Pace] = []

    def noting(image: Array, camera: Array) -> Array:
        passes.append((time.perf_counter(), time.process_time(), process.memory_info().rss))
        return encode(image, camera)

    with patch.object(segmenter._backend, "encode", noting):
        yield paces
    wall, cores, _ = 1000 * np.diff(passes[_FILLING:-_DRAINING], axis=0).mean(0)
    resident = [size / 1e6 for _, _, size in passes]
    paces.append(Pace(wall, cores, max(resident[: len(passes) // 10]), max(resident)))


def pace_of(segmenter: Segmenter, command: Sequence[object]) -> Pace:
    with (
        tempfile.TemporaryDirectory() as output,
        patch.object(SharedOptions, "segmenter", return_value=segmenter),
        paced(segmenter) as paces,
    ):
        words = [*map(str, command), "--model", segmenter.model.name, "-o", output]
        run = CliRunner().invoke(depthseg, words, catch_exceptions=False)
        if run.exit_code:
            raise RuntimeError(run.output)
    return paces[0]


@contextmanager
def commands(
    segmenter: Segmenter, size: tuple[int, int], frames: int, *, depth: bool = False
) -> Iterator[dict[str, list[object]]]:
    with tempfile.TemporaryDirectory() as folder:
        dataset, video, bag = record(Path(folder), segmenter, size, frames, with_depth=depth)
        pictures = ["segment", dataset / "images", *["--depth", dataset / "depth"] * depth]
        yield {
            "`segment`, JPEGs": pictures,
            "`segment`, JPEGs, labels alone": [*pictures, "--write", "labels"],
            "`segment`, video": ["segment", video],
            "`segment`, bag": ["segment", bag],
            "`eval`, dataset": ["eval", dataset, "--split", "all"],
            "`eval`, bag, with a video": ["eval", bag],
        }


@app.command()
def rate(
    model: str = "indoor",
    size: tuple[int, int] = (1920, 1080),
    frames: Frames = 36,
    depth: bool = False,
    milliseconds: Annotated[
        float | None, typer.Option(help="Use a back end that sleeps so long, as for a GPU.")
    ] = None,
) -> None:
    """Each command beside the network's own rate: `Segmenter`'s, just before, with no files."""
    segmenter = Segmenter(model)
    if milliseconds is not None:
        stand_in_for(segmenter, milliseconds)
    rgb, readings, _ = motorcycle(size)
    network = {"": lambda: segmenter.segment(rgb, readings if depth else None).labels}
    print("| {}x{} | ms | The network's ms | Slower by | Core-ms |".format(*size))
    print("|---|---|---|---|---|")
    with commands(segmenter, size, frames, depth=depth) as every:
        for name, command in every.items():
            [own], pace = median_ms(network, rounds=2).values(), pace_of(segmenter, command)
            slower = pace.ms / own - 1
            print(f"| {name} | {pace.ms:.1f} | {own:.1f} | {slower:.0%} | {pace.core_ms:.0f} |")


@app.command()
def scaling(model: str = "indoor", frames: Frames = 30) -> None:
    """What ten times the pixels, frames or points costs, with a back end that answers at once."""
    segmenter = stand_in_for(Segmenter(model))
    runs = []
    for size, count in ((_SMALL, frames), (_SMALL, 10 * frames), (_TEN_TIMES_AS_LARGE, frames)):
        with commands(segmenter, size, count) as every:
            runs.append({name: pace_of(segmenter, command) for name, command in every.items()})
    print("| Cost | Core-ms a frame | Ten times the frames | Their MB | Ten times the pixels |")
    print("|---|---|---|---|---|")
    for name in runs[0]:
        few, many, large = (run[name] for run in runs)
        print(
            f"| {name} | {few.core_ms:.1f} | {10 * many.core_ms / few.core_ms:.1f}x "
            f"| {many.early_mb:.0f} -> {many.peak_mb:.0f} "
            f"| {large.core_ms / few.core_ms:.1f}x |"
        )
    _print_cost_of_points(segmenter)


def _print_cost_of_points(segmenter: Segmenter) -> None:
    rgb, depth, camera = motorcycle()
    surface, stream = readings_as_points(depth, camera), segmenter.stream()

    def label(points: Array) -> object:
        result = stream.segment(rgb, None, camera, points)
        return result.point_labels, result.depth, result.objects, result.obstacles

    rng = np.random.default_rng(0)
    work = {
        f"{count:,}": partial(label, surface[np.sort(rng.choice(len(surface), count))])
        for count in (12_000, 120_000, 1_200_000)
    }
    print()
    for count, ms in median_ms(work, rounds=2).items():
        print(f"`Stream` with {count} points, to their labels and obstacles: {ms:.1f} ms")


if __name__ == "__main__":
    reuse_freed_memory()  # as the commands do, before they open their back end
    app()
