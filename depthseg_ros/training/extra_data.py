"""Images from other datasets, whose labels are coarser than the model's classes, or missing."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.datasets.own_folder import OwnFolder
from depthseg_ros.datasets.pairing import pictures_by_name
from depthseg_ros.errors import InputError
from depthseg_ros.io.images import read_colour
from depthseg_ros.labels import UNLABELLED, indices_of
from depthseg_ros.training.config import ExtraData

Group = tuple[int, ...]  # the classes that a label allows


def label_groups(extra_data: Sequence[ExtraData], model: Model) -> list[Group]:
    """What each label id stands for: first every class by itself, and then the coarse labels."""
    single: list[Group] = [(index,) for index in range(len(model.classes))]
    coarse = [_group(names, model) for extra in extra_data for names in extra.classes.values()]
    groups = list(dict.fromkeys(single + coarse))
    if len(groups) > UNLABELLED:
        raise InputError(f"classes and coarse classes together cannot be more than {UNLABELLED}")
    return groups


class ExtraFrames:
    """Every frame of the folder, whatever its splits. Labels are indices into `groups`."""

    def __init__(self, settings: ExtraData, model: Model, groups: Sequence[Group]) -> None:
        self.settings, self._model, folder = settings, model, Path(settings.folder).expanduser()
        if not folder.is_dir():
            raise InputError(f"extra_data: there is no folder {folder}")
        self._labelled = OwnFolder(folder, model.camera) if settings.classes else None
        if self._labelled:
            self._ids = self._ids_of(self._labelled.class_names, groups)
            self.names = self._labelled.every_name()
        else:
            self._pictures = pictures_by_name(folder)
            self.names = sorted(self._pictures)
        if not self.names:
            raise InputError(f"extra_data: {folder} has no images")
        self._order = np.random.default_rng(0).permutation(len(self.names))

    def load(self, slot: int, epoch: int) -> LabelledFrame:
        """The `slot`th frame that this epoch shows. None comes again before all have been shown."""
        name = self.names[self._order[(epoch * self.settings.per_epoch + slot) % len(self.names)]]
        if self._labelled:
            frame = self._labelled.load(name)
            return LabelledFrame(frame.rgb, frame.camera, self._ids[frame.labels], frame.depth)
        rgb = read_colour(self._pictures[name])
        return LabelledFrame(
            rgb=rgb,
            camera=self._model.camera.assumed_for(size_of(rgb)),
            labels=np.full(rgb.shape[:2], UNLABELLED, np.uint8),
            depth=np.zeros(rgb.shape[:2], np.float32),
        )

    def _ids_of(self, own_classes: Sequence[str], groups: Sequence[Group]) -> Array:
        ids = np.full(UNLABELLED + 1, UNLABELLED, np.uint8)
        for name, allowed in self.settings.classes.items():
            if not (own := indices_of(own_classes, name)):
                raise InputError(f"extra_data: {self.settings.folder} has no class {name}")
            ids[own] = groups.index(_group(allowed, self._model))
        return ids


def _group(names: Sequence[str], model: Model) -> Group:
    if unknown := [name for name in names if not indices_of(model.classes, name)]:
        raise InputError(f"extra_data: {model.name} has no class {', '.join(unknown)}")
    return tuple(indices_of(model.classes, *names))
