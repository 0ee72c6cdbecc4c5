"""The host's work for a frame, around a back end that answers at once."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from benchmarks.stand_in import stand_in_for
from benchmarks.timing import median_ms
from depthseg_ros import Segmentation, Segmenter
from depthseg_ros.frame import Frame
from depthseg_ros.outputs.frame_outputs import FrameOutputs
from depthseg_ros.outputs.topics import TOPICS
from depthseg_ros.parameters import OutputParameters
from tools.scene import motorcycle

_SIZES = ((320, 240), (640, 480), (1920, 1080), (3840, 2160))
_OWN_WORK = (
    *("confidence", "depth", "measured", "mask", "color", "overlay"),
    *("objects", "obstacles", "points"),
)  # the other topics are made along with one of these


def main(
    model: str = "indoor",
    each_output: Annotated[bool, typer.Option(help="Add a row for each of a frame's.")] = False,
    rounds: Annotated[int, typer.Option(min=1, help="Turns that each size takes.")] = 6,
) -> None:
    segmenter = stand_in_for(Segmenter(model))
    parameters = OutputParameters(mask_classes=segmenter.class_names[0])
    scenes = {"{}x{}".format(*size): motorcycle(size) for size in _SIZES}
    frames = {size: Frame.from_arrays(*scene) for size, scene in scenes.items()}

    def make(segment: Callable[..., Segmentation], outputs: list[str], size: str) -> object:
        made = FrameOutputs(frames[size], segment(*scenes[size]), segmenter, parameters)
        return [TOPICS[name].value(made) for name in outputs]

    rows: list[tuple[str, Callable[..., Segmentation], list[str]]] = [
        ("`Segmenter`", segmenter.segment, ["labels"]),
        ("`Stream` without smoothing", segmenter.stream(smoothing=False).segment, ["labels"]),
        ("`Stream`", segmenter.stream().segment, ["labels"]),
        ("`Stream`", segmenter.stream().segment, ["labels", "objects", "obstacles"]),
    ]
    if each_output:
        rows += [("`Stream`", segmenter.stream().segment, ["labels", name]) for name in _OWN_WORK]
    print("| With depth (ms) |", " | ".join(scenes), "|")
    print("|---" * (len(scenes) + 1) + "|")
    for way, segment, outputs in rows:
        times = median_ms({size: partial(make, segment, outputs, size) for size in scenes}, rounds)
        print(f"| {way}: {', '.join(outputs)} |", *(f"{ms:.2f} |" for ms in times.values()))


if __name__ == "__main__":
    typer.run(main)
