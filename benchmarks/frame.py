"""A whole frame through `Segmenter`, taking turns with peers' bare networks."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.peers import ways_to_run
from benchmarks.timing import median_ms
from depthseg_ros import Segmenter
from depthseg_ros.arrays import Array
from tools.scene import motorcycle

_VGA = (640, 480)
_OTHER_SIZES = ((320, 240), (1920, 1080), (3840, 2160))


class WholeFrame:
    """A call from the image to full-size outputs, which remembers each stage's seconds."""

    def __init__(self, segmenter: Segmenter, rgb: Array, depth: Array | None) -> None:
        self._segment = partial(segmenter.segment, rgb, depth)
        self._seconds: list[Mapping[str, float]] = []

    def __call__(self) -> object:
        result = self._segment()
        self._seconds.append(result.seconds)
        return result.labels, result.confidence, result.depth

    def stages_ms(self) -> dict[str, float]:
        stages = self._seconds[0]
        return {name: 1000 * median(call[name] for call in self._seconds) for name in stages}


def frames(model: str, backend: str, sizes: tuple[tuple[int, int], ...]) -> dict[str, WholeFrame]:
    name, _, precision = model.partition(":")
    segmenter = Segmenter(name, backend, precision=precision or "auto")
    work = {}
    for width, height in sizes:
        rgb, depth, _ = motorcycle((width, height))
        row = f"{segmenter.model.name}, {segmenter.backend}, {width}x{height}"
        work[f"{row}, camera only"] = WholeFrame(segmenter, rgb, None)
        work[f"{row}, depth with holes"] = WholeFrame(segmenter, rgb, depth)
    return work


def main(
    models: Annotated[list[str], typer.Argument(help="Each may end in a precision: indoor:fp32.")],
    peer: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="An .onnx file, or torch.export's .pt2. May be repeated."),
    ] = None,
    backend: str = "auto",
    size: Annotated[
        tuple[int, int], typer.Option(help="The frame's, as the peers have it.")
    ] = _VGA,
    every_size: Annotated[bool, typer.Option(help="Time the first model up to 4K.")] = True,
    rounds: Annotated[int, typer.Option(min=1, help="Turns that each row takes.")] = 6,
    stages: Annotated[bool, typer.Option(help="Add a table of where the time goes.")] = False,
) -> None:
    """Each rate is set against that of each peer's fastest row."""
    peers = {
        path.stem: {f"{path.stem}, {way}": run for way, run in ways_to_run(path).items()}
        for path in peer or []
    }
    theirs: dict[str, Callable[[], object]] = {}
    for rows in peers.values():
        theirs |= rows
    ours = frames(models[0], backend, (size, *_OTHER_SIZES) if every_size else (size,))
    for model in models[1:]:
        ours |= frames(model, backend, (size,))
    times = median_ms(theirs | ours, rounds)
    fastest = {name: min(times[row] for row in rows) for name, rows in peers.items()}
    print("| Frame | ms |" + "".join(f" Times {name}'s best rate |" for name in peers))
    print("|---|---|" + "---|" * len(peers))
    for row, ms in times.items():
        print(f"| {row} | {ms:.2f} |" + "".join(f" {best / ms:.2f} |" for best in fastest.values()))
    if stages:
        print("\n| Frame | Stages (ms) |\n|---|---|")
        for row, frame in ours.items():
            parts = ", ".join(f"{name} {ms:.2f}" for name, ms in frame.stages_ms().items())
            print(f"| {row} | {parts} |")


if __name__ == "__main__":
    typer.run(main)
