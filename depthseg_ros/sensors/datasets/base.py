"""What training and evaluation need from a dataset."""

import colorsys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple, TypeVar

from depthseg_ros.errors import InputError
from depthseg_ros.sensors.camera import Camera
from depthseg_ros.sensors.frame import LabelledFrame
from depthseg_ros.sensors.ground import CameraPose

Item = TypeVar("Item")
Colour = tuple[int, int, int]

_RUNS = 5
_VALIDATION_SHARE = 0.1


class DepthProtocol(NamedTuple):
    """How published depth errors are scored: at this size, in a central crop."""

    size: tuple[int, int]
    crop: tuple[int, int]


def spaced_colour(index: int) -> Colour:
    """Hues a golden angle apart, in three shades."""
    saturation, value = ((0.5, 0.95), (0.9, 0.8), (0.75, 0.55))[index % 3]
    red, green, blue = colorsys.hsv_to_rgb((0.58 + index * 0.381966) % 1, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def hold_out(names: list[str], share: float) -> tuple[list[str], list[str]]:
    """Cut validation frames in contiguous runs, because neighbouring frames show one scene."""
    held = [index * _RUNS / len(names) % 1 >= 1 - share for index in range(len(names))]
    kept = [name for name, out in zip(names, held, strict=True) if not out]
    return kept, [name for name, out in zip(names, held, strict=True) if out]


def spread(items: list[Item], count: int | None) -> list[Item]:
    """At most `count` of the items, evenly spaced."""
    count = min(count or len(items), len(items))
    return [items[index * len(items) // count] for index in range(count)]


class Dataset(ABC):
    """A folder of labelled frames, with a text file that lists the frames of each split."""

    name: str
    entries: tuple[str, ...]  # the files and folders that it is recognised by
    class_names: tuple[str, ...]
    palette: tuple[Colour, ...]
    camera: Camera
    test_split: str
    usual_model: str
    terms: str
    depth_is_lidar = False
    pose: CameraPose | None = None  # where the camera was mounted, if it was
    depth_protocol: DepthProtocol | None = None

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def recognises(cls, root: Path) -> bool:
        return all((root / entry).exists() for entry in cls.entries)

    def every_name(self) -> list[str]:
        """The frames to cut `train` and `val` from if there are no lists; none if lists are due."""
        return []

    def split(self, split: str) -> list[str]:
        """The names of the frames in a split."""
        listed = self._frames_of(split)
        if listed is None:
            known = ", ".join(sorted(file.stem for file in self.root.glob("*.txt")))
            raise InputError(
                f"there is no {self.root / split}.txt; the lists in that folder are: {known}"
            )
        if not listed:
            raise InputError(f"the split {split} of {self.root} has no frames")
        return listed

    def has_split(self, split: str) -> bool:
        return bool(self._frames_of(split))

    @abstractmethod
    def load(self, name: str) -> LabelledFrame:
        """Read one frame."""

    def _frames_of(self, split: str) -> list[str] | None:
        every, listed = self.every_name(), self._listed(split)
        if listed is not None or not every or split not in ("train", "val"):
            return listed
        other = self._listed("val" if split == "train" else "train")
        taken = {*(other or ()), *(self._listed("test") or ())}
        free = [name for name in every if name not in taken]
        return hold_out(free, _VALIDATION_SHARE)[split == "val"] if other is None else free

    def _listed(self, split: str) -> list[str] | None:
        path = self.root / f"{split}.txt"
        return self._names_in(path) if path.is_file() else None

    def _names_in(self, path: Path) -> list[str]:
        return path.read_text("utf-8-sig").split()
