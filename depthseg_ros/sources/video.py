"""A video's frames, at the times that the file gives them."""

from collections.abc import Iterator
from pathlib import Path

from depthseg_ros.io.background import read_ahead
from depthseg_ros.io.video import VideoReader
from depthseg_ros.parameters import BagParameters
from depthseg_ros.sources.base import DescribedSource, SourceFrame


class VideoSource(DescribedSource):
    def __init__(self, path: Path, parameters: BagParameters) -> None:
        super().__init__(path, parameters)
        self._video = VideoReader(path)
        self.frame_count, self.video_rate = self._video.frame_count, self._video.rate
        self.features.add("sequence")

    def frames(self, every: int = 1) -> Iterator[SourceFrame]:
        yield from read_ahead(self._decoded(every))
        self.skipped += self._video.lost
        if lost := self._video.lost:
            reason = f"{lost} of the frames of {self.path.name} are damaged or cut off"
            self.problems.note("frames skipped", reason)

    def _decoded(self, every: int) -> Iterator[SourceFrame]:
        for shown in self._video:
            if shown.number % every == 0:
                frame = self._frame(shown.rgb, None, shown.seconds)
                yield SourceFrame(shown.number, f"{shown.number:06d}", frame)
