"""A bag's frames, as the live node would make them."""

from collections.abc import Iterator
from pathlib import Path

from depthseg_ros.io.background import read_ahead
from depthseg_ros.io.bags.reader import Bag
from depthseg_ros.parameters import BagParameters
from depthseg_ros.sources.base import Source, SourceFrame


class BagSource(Source):
    bag: Bag

    def __init__(self, path: Path, parameters: BagParameters) -> None:
        super().__init__(path)
        self.bag = Bag(path, parameters)
        self.problems, self.usual_model = self.bag.problems, self.bag.usual_model
        self.frame_count = self.bag.frame_count
        self.features = {"topics", "own camera", "sequence"}
        if "depth" in self.bag.topics:
            self.features.add("depth sensor")
        if "points" in self.bag.topics:
            self.features.add("lidar")
        if parameters.calibration:
            self.features.add("calibration")

    def frames(self, every: int = 1) -> Iterator[SourceFrame]:
        read = 0
        for item in read_ahead(self.bag.frames(every)):
            if item.frame:
                read += 1
                yield SourceFrame(item.number, f"{item.number:06d}", item.frame, item.image)
        self.skipped += len(range(0, self.frame_count, every)) - read
