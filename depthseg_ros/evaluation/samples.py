"""Frames with their ground truth, from a dataset folder or a bag."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import cv2

from depthseg_ros.arrays import Array
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.classes import Classes
from depthseg_ros.datasets import Dataset
from depthseg_ros.datasets.base import DepthProtocol
from depthseg_ros.datasets.label_spaces import LabelSpace, converter
from depthseg_ros.depth.readings import DepthImage
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.true_classes import label_table
from depthseg_ros.frame import Frame
from depthseg_ros.geometry.projection import readings_as_points
from depthseg_ros.io.background import map_ahead, read_ahead
from depthseg_ros.io.bags.reader import Bag, BagFrame
from depthseg_ros.io.file_names import in_natural_order
from depthseg_ros.io.images import label_picture, list_images, naming, read_labels
from depthseg_ros.io.problems import Problems
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.messages.fields import Message, bytes_of, is_compressed
from depthseg_ros.messages.pixels import raw_pixels
from depthseg_ros.result import DepthSource
from depthseg_ros.sync.roles import Role

_SENSOR_ROLES: dict[DepthSource, Role] = {"sensor": "depth", "lidar": "points"}


class Sample(NamedTuple):
    name: str
    frame: Frame
    labels: Array | None


@dataclass(frozen=True, kw_only=True)
class SampleSet:
    """What is scored. `samples` is read once, a few ahead, and adds to `problems` on the way."""

    title: str
    samples: Iterable[Sample]
    count: int
    sensors: list[DepthSource]
    true_labels: Collection[int]  # those that the ground truth can hold; none without any
    one_camera: bool = False
    protocol: DepthProtocol | None = None
    problems: Problems = field(default_factory=Problems)


def dataset_samples(
    dataset: Dataset, names: Sequence[str], title: str, model: Model, classes: Classes
) -> SampleSet:
    table = label_table(dataset.class_names, model, classes)

    def sample(name: str) -> Sample:
        loaded = dataset.load(name)
        frame = Frame(loaded.rgb, loaded.camera)
        if dataset.depth_is_lidar:
            if loaded.depth.any():  # only some of KITTI's frames have a scan
                frame = replace(frame, points=readings_as_points(loaded.depth, loaded.camera))
        elif dataset.has_depth:
            frame = replace(frame, depth=DepthImage(loaded.depth))
        return Sample(name, frame, cv2.LUT(loaded.labels, table))

    sensor: DepthSource = "lidar" if dataset.depth_is_lidar else "sensor"
    return SampleSet(
        title=title,
        samples=map_ahead(sample, names),
        count=len(names),
        sensors=[sensor] if dataset.has_depth else [],
        true_labels=_labels_in(table),
        protocol=dataset.depth_protocol,
    )


def bag_samples(bag: Bag, truth: "BagTruth") -> SampleSet:
    return SampleSet(
        title=bag.path.resolve().name,
        samples=read_ahead(truth.sample(item) for item in bag.frames() if item.frame),
        count=bag.frame_count,
        sensors=[sensor for sensor, role in _SENSOR_ROLES.items() if role in bag.topics],
        true_labels=truth.true_labels,
        one_camera=True,
        problems=bag.problems,
    )


class BagTruth:
    """A bag's ground truth, from its own topic or from a folder of label images.

    Without a LabelInfo, train ids and one-based ids count `classes`, and others the model's.
    """

    def __init__(
        self,
        bag: Bag,
        folder: Path | None,
        space: LabelSpace,
        model: Model,
        classes: Classes,
    ) -> None:
        self._files = _files_by_frame(folder, bag.frame_count) if folder else {}
        self.exists = bool(self._files) or "labels" in bag.topics
        self.true_labels: Collection[int] = ()
        if not self.exists:
            if space != "auto":
                raise InputError(f"the label space {space} needs ground truth, and there is none")
            return
        names = None if self._files else bag.label_names
        if names:
            space = "train-ids" if space == "auto" else space
        else:
            names = list(model.classes) if space in ("auto", "label-ids") else classes.names
        self._table = label_table(names, model, classes)
        self.true_labels = _labels_in(self._table)
        if self._files:
            pictures = map(read_labels, self._files.values())
            self._to_indices = converter(space, names, pictures)
        else:
            self._to_indices = converter(
                space, names, map(_ids, bag.messages(bag.topics["labels"]))
            )

    def sample(self, item: BagFrame) -> Sample:
        assert item.frame
        path, labels = self._files.get(item.number), None
        if path:
            ids = read_labels(path)
            with naming(path):
                labels = cv2.LUT(self._to_indices(ids), self._table)
        elif item.labels and not self._files:
            labels = cv2.LUT(self._to_indices(_ids(item.labels)), self._table)
        return Sample(f"frame {item.number}", item.frame, labels)


def _labels_in(table: Array) -> set[int]:
    return set(table.tolist()) - {UNLABELLED}


def _files_by_frame(folder: Path, frames: int) -> dict[int, Path]:
    """Files named by frame number, or else one for every frame in the order of their names."""
    if not folder.is_dir() or not (files := list_images(folder)):
        raise InputError(f"{folder} is not a folder of label images")
    files = in_natural_order(files)
    if all(path.stem.isdecimal() for path in files):
        numbered: dict[int, Path] = {}
        for path in files:
            if (other := numbered.setdefault(int(path.stem), path)) != path:
                raise InputError(f"{other} and {path.name} name the same frame")
        if len(files) != frames and max(numbered) < frames:
            return numbered
    if len(files) != frames:
        raise InputError(
            f"{folder} has {len(files)} label images and the bag {frames} frames; give one for "
            "each frame, or name them by frame number, counted from 0"
        )
    return dict(enumerate(files))


def _ids(message: Message) -> Array:
    if is_compressed(message):
        return label_picture(bytes_of(message))
    if message.encoding.lower() not in ("mono8", "8uc1"):
        raise InputError(f"ground truth must be mono8 ids, not {message.encoding}")
    return raw_pixels(message, "uint8", 1)[..., 0]
