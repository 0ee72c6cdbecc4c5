"""`depthseg eval`: score a dataset folder or a bag."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from depthseg_ros.bundle.card import update_section
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.classes import Classes
from depthseg_ros.cli import options
from depthseg_ros.cli.shared_options import SharedOptions, TopicOption, with_shared_options
from depthseg_ros.datasets import is_dataset, open_dataset
from depthseg_ros.datasets.label_spaces import LabelSpace
from depthseg_ros.datasets.splits import spread
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.true_classes import shipped_classes_for
from depthseg_ros.io.allocator import reuse_freed_memory
from depthseg_ros.io.bags import is_bag
from depthseg_ros.io.files import new_folder

if TYPE_CHECKING:  # the evaluation's modules are slow to import, and other commands need none
    from depthseg_ros.evaluation.samples import SampleSet

log = logging.getLogger(__name__)


class _Task(NamedTuple):
    sample_set: "SampleSet"
    bundle: Bundle
    shared: SharedOptions


@with_shared_options
def evaluate(
    source: Annotated[Path, typer.Argument(exists=True, help="A dataset's folder, or a bag.")],
    shared: SharedOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A new folder; one in reports/ by default."),
    ] = None,
    depth_source: Annotated[
        list[str] | None,
        typer.Option(help="sensor, lidar or estimated; repeatable. All there are, by default."),
    ] = None,
    split: options.Split = None,
    frames: Annotated[
        int | None, typer.Option(min=1, help="At most so many of a dataset's, evenly spread.")
    ] = None,
    stress: Annotated[
        bool,
        typer.Option("--stress", help="Score with faulty depth, a longer lens and poor images."),
    ] = False,
    labels: Annotated[
        Path | None, typer.Option(help="Ground truth as images.", rich_help_panel="Bags")
    ] = None,
    labels_topic: TopicOption = "",
    label_space: Annotated[
        LabelSpace, typer.Option(help="What the ground truth's ids mean.", rich_help_panel="Bags")
    ] = "auto",
    video: Annotated[
        bool | None, typer.Option(help="Write video.mp4; by default only without ground truth.")
    ] = None,
    update_card: options.UpdateCard = False,
) -> None:
    """Score a model, and write report.json and report.html."""
    from depthseg_ros.evaluation import offline, report

    reuse_freed_memory()
    if stress:
        _refuse("with --stress", {"--depth-source": depth_source, "--video": video})
    shared = replace(shared, labels_topic=labels_topic)
    if is_bag(source) and not is_dataset(source):
        _refuse("with a bag", {"--split": split, "--frames": frames})
        task = _bag_task(source, shared, labels, label_space)
    else:
        _refuse("with a dataset", {"--labels": labels, "--label-space": label_space != "auto"})
        task = _dataset_task(source, shared, split, frames)

    destination = output or report.default_folder(source)
    with new_folder(destination) as folder:
        folder.mkdir()
        stream = task.shared.stream(task.shared.segmenter(str(task.bundle.folder)))
        shown = options.progress(task.sample_set.samples, "Scoring", task.sample_set.count)
        about, runs = offline.evaluate(
            stream,
            replace(task.sample_set, samples=shown),
            folder,
            sources=depth_source or (),
            stress=stress,
            video=video,
            facts={"options": typed} if (typed := task.shared.beyond_the_model) else None,
        )
    options.print_table(report.headline(runs))
    if by_distance := report.distance_table(runs):
        options.print_table(by_distance)
    typer.echo(f"Report: {destination / 'report.html'}")
    if update_card:
        figures = report.card_figures(about, runs, stress=stress)
        update_section(task.bundle.folder, "Robustness" if stress else "Figures", figures)


def _bag_task(path: Path, shared: SharedOptions, labels: Path | None, space: LabelSpace) -> _Task:
    from depthseg_ros.evaluation.samples import BagTruth, bag_samples

    source = shared.open_source(path, uses=[] if labels else ["truth topic"])
    assert source.bag
    bundle = Bundle(shared.model_or(source.usual_model))
    classes = Classes(bundle.model, shared.parameters.classes)
    truth = BagTruth(source.bag, labels, space, bundle.model, classes)
    return _Task(bag_samples(source.bag, truth), bundle, shared)


def _dataset_task(
    root: Path, shared: SharedOptions, split: str | None, frames: int | None
) -> _Task:
    from depthseg_ros.evaluation.samples import dataset_samples

    shared.refuse_irrelevant(present=())
    if not (name := shared.model_or("") or open_dataset(root).usual_model):
        raise InputError(f"no shipped model has the classes of {root}; give --model")
    bundle = Bundle(name)
    model = bundle.model
    dataset = open_dataset(root, model.classes, model.camera)
    if not shared.parameters.classes and (fit := shipped_classes_for(dataset.class_names, model)):
        log.info("grouping the model's classes as the dataset's, with --classes %s", fit)
        shared = replace(shared, classes=fit)
    classes = Classes(model, shared.parameters.classes)
    split = split or dataset.test_split
    listed, title = dataset.split(split), f"{dataset.name} {split}"
    if len(names := spread(listed, frames)) < len(listed):
        title = f"{len(names)} of the {len(listed)} frames of {title}"
    sample_set = dataset_samples(dataset, names, title, model, classes)
    return _Task(sample_set, bundle, shared)


def _refuse(where: str, given: dict[str, object]) -> None:
    if named := [option for option, value in given.items() if value]:
        raise InputError(f"{' and '.join(named)} would do nothing {where}")
