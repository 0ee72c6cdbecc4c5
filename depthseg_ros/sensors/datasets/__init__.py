"""Labelled datasets, recognised by their layout."""

from pathlib import Path

from depthseg_ros.errors import InputError
from depthseg_ros.sensors.datasets.base import Dataset
from depthseg_ros.sensors.datasets.kitti_semantics import KittiSemantics
from depthseg_ros.sensors.datasets.nyudv2 import Nyudv2

__all__ = ["Dataset", "open_dataset"]

_KINDS: tuple[type[Dataset], ...] = (Nyudv2, KittiSemantics)


def open_dataset(root: Path) -> Dataset:
    for kind in _KINDS:
        if all((root / folder).is_dir() for folder in kind.folders):
            return kind(root)
    layouts = "; ".join(f"{kind.name}: {', '.join(kind.folders)}" for kind in _KINDS)
    raise InputError(f"{root} is not a dataset. It needs the folders of one of these: {layouts}")
