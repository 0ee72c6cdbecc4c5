"""What labelling and evaluation need from any source of frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.depth.readings import to_metres
from depthseg_ros.errors import InputError
from depthseg_ros.frame import Frame
from depthseg_ros.io.problems import Problems
from depthseg_ros.parameters import BagParameters
from depthseg_ros.sync.options import given_calibration, given_pose
from depthseg_ros.sync.pairing import Arrival

if TYPE_CHECKING:
    from depthseg_ros.io.bags.reader import Bag

# What a source has, and so which options can act on it.
Feature = Literal["topics", "own camera", "calibration", "sequence", "depth sensor", "lidar"]


class SourceFrame(NamedTuple):
    number: int  # from 0; frames that could not be read count too
    name: str  # no two are alike, and each is fit for a file
    frame: Frame
    image: Arrival | None = None  # a bag's message


class Source(ABC):
    """`frame_count` may be a guess. `skipped` counts the frames that could not be read so far."""

    usual_model = "indoor"
    bag: "Bag | None" = None
    video_rate: float | None = None
    frame_count: int
    features: set[Feature]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems = Problems()
        self.skipped = 0

    @property
    def is_one_camera(self) -> bool:
        """Whether the frames follow one another in time, so that a `Stream` may remember them."""
        return "sequence" in self.features

    @abstractmethod
    def frames(self, every: int = 1) -> Iterator[SourceFrame]:
        """The readable frames whose number is a multiple of `every`, read a few ahead."""


class DescribedSource(Source):
    """Files that say nothing of their camera, so the parameters do."""

    def __init__(self, path: Path, parameters: BagParameters) -> None:
        super().__init__(path)
        self._calibration = given_calibration(parameters)
        self._pose, self._depth_unit = given_pose(parameters), parameters.depth_unit
        self.features = {"own camera"}
        if parameters.calibration:
            if self._calibration.camera is None:
                raise InputError(f"--calibration {parameters.calibration} has no camera_matrix")
            self.features.add("calibration")

    def _frame(self, rgb: Array, depth: Array | None, stamp: float | None) -> Frame:
        unit = self._depth_unit
        if depth is not None and depth.dtype.kind != "f" and not unit:
            depth = to_metres(depth)
        camera = self._calibration.camera_for(size_of(rgb))
        return Frame.from_arrays(
            rgb, depth, camera, camera_pose=self._pose, stamp=stamp, depth_unit=unit
        )
