"""What training and evaluation need from a dataset."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from depthseg_ros.errors import InputError
from depthseg_ros.sensors.camera import Camera
from depthseg_ros.sensors.frame import LabelledFrame


class Dataset(ABC):
    """A folder of labelled frames, with a text file that lists the frames of each split."""

    name: ClassVar[str]
    folders: ClassVar[tuple[str, ...]]
    class_names: ClassVar[tuple[str, ...]]
    palette: ClassVar[tuple[tuple[int, int, int], ...]]
    camera: ClassVar[Camera]
    test_split: ClassVar[str]
    usual_model: ClassVar[str]
    terms: ClassVar[str]
    depth_is_lidar: ClassVar[bool] = False

    def __init__(self, root: Path) -> None:
        self.root = root

    def split(self, split: str) -> list[str]:
        """The names of the frames in a split."""
        path = self.root / f"{split}.txt"
        if not path.is_file():
            known = ", ".join(sorted(file.stem for file in self.root.glob("*.txt")))
            raise InputError(f"there is no {path}; the lists in that folder are: {known}")
        names = path.read_text("utf-8-sig").split()
        if not names:
            raise InputError(f"{path} lists no frames")
        return names

    @abstractmethod
    def load(self, name: str) -> LabelledFrame:
        """Read one frame."""
