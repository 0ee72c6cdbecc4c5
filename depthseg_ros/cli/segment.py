"""`depthseg segment`: an image, a folder, a video or a bag."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthseg_ros.cli import options
from depthseg_ros.cli.shared_options import SharedOptions, with_shared_options
from depthseg_ros.errors import InputError
from depthseg_ros.io.allocator import reuse_freed_memory
from depthseg_ros.io.background import Background
from depthseg_ros.io.bags import is_bag
from depthseg_ros.io.files import check_new_folder
from depthseg_ros.outputs.frame_outputs import FrameOutputs
from depthseg_ros.outputs.label_folder import FOLDER_OUTPUTS, LabelFolder, new_label_folder
from depthseg_ros.outputs.labelling import label_frames
from depthseg_ros.outputs.topics import TOPICS
from depthseg_ros.segmenter import Segmenter
from depthseg_ros.sources import Source, SourceFrame

if TYPE_CHECKING:
    from depthseg_ros.outputs.labelled_bag import LabelledBag


@with_shared_options
def segment(
    source: Annotated[Path, typer.Argument(exists=True, help="An image, folder, video or bag.")],
    shared: SharedOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A new folder; NAME_segmented by default."),
    ] = None,
    write: Annotated[
        list[str] | None,
        typer.Option(help="An output to write: a topic's name, such as confidence. Repeatable."),
    ] = None,
    depth: options.Depth = None,
) -> None:
    """Label an image, a folder of images or a video; or copy a bag with label topics added."""
    reuse_freed_memory()
    destination = output or Path(f"{source.resolve().stem}_segmented")
    outputs = _outputs(write or [], into_bag=is_bag(source))
    if "mask" in outputs and not shared.parameters.mask_classes:
        raise InputError("--write mask needs its classes, as in --set mask_classes=person")
    opened = shared.open_source(source, depth, outputs)
    if "lidar_points" in outputs and "lidar" not in opened.features:
        raise InputError(f"--write lidar_points needs a LIDAR, and {source} has none")
    check_new_folder(destination)
    segmenter = shared.segmenter(opened.usual_model)

    labelled = 0

    def store(item: SourceFrame, made: FrameOutputs) -> None:
        nonlocal labelled
        results.add(item, made)
        labelled += 1

    with _new_results(destination, opened, segmenter, outputs, lambda: labelled > 0) as results:
        frames = options.progress(opened.frames(), "Labelling", opened.frame_count)
        with Background[None]() as writer:
            for item, result in label_frames(opened, frames, shared.stream(segmenter)):
                made = FrameOutputs(item.frame, result, segmenter, shared.parameters)
                writer.submit(store, item, made)
        if not labelled:
            raise InputError(f"nothing in {source} could be labelled")
    typer.echo(f"Labelled {labelled} of {labelled + opened.skipped} frames into {destination}")
    raise typer.Exit(1 if opened.skipped else 0)


def _outputs(asked: Sequence[str], *, into_bag: bool) -> list[str]:
    known = list(TOPICS) if into_bag else FOLDER_OUTPUTS
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f"--write takes {', '.join(known)}, not {', '.join(unknown)}")
    usual = ["labels", "confidence", "color"] if into_bag else ["labels", "overlay"]
    return list(dict.fromkeys(asked)) or usual


def _new_results(
    destination: Path,
    source: Source,
    segmenter: Segmenter,
    outputs: Sequence[str],
    is_worth_keeping: Callable[[], bool],
) -> AbstractContextManager["LabelFolder | LabelledBag"]:
    if source.bag is None:
        return new_label_folder(destination, source, segmenter, outputs, is_worth_keeping)
    from depthseg_ros.outputs.labelled_bag import new_labelled_bag  # slow to import

    return new_labelled_bag(destination, source.bag, outputs, is_worth_keeping)
