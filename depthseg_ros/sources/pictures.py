"""A picture, or a folder of them. Those named by timestamps are one camera's frames."""

import logging
from collections.abc import Iterator
from pathlib import Path

from depthseg_ros.errors import InputError
from depthseg_ros.frame import Frame
from depthseg_ros.io import file_names
from depthseg_ros.io.background import map_ahead
from depthseg_ros.io.images import list_images, naming, read_colour, read_depth_values
from depthseg_ros.parameters import BagParameters
from depthseg_ros.sources.base import DescribedSource, SourceFrame

log = logging.getLogger(__name__)


class PictureSource(DescribedSource):
    def __init__(self, path: Path, parameters: BagParameters, depth: Path | None) -> None:
        super().__init__(path, parameters)
        self._files = file_names.in_natural_order(list_images(path)) if path.is_dir() else [path]
        if not self._files:
            raise InputError(f"{path} holds no pictures and no bag; folders in it are not entered")
        self.frame_count = len(self._files)
        times = {file: file_names.time_in_name(file) for file in self._files}
        self._stamps = {file: time for file, time in times.items() if time is not None}
        if len(self._stamps) == len(self._files) > 1:
            self._files.sort(key=self._stamps.__getitem__)
            self.features.add("sequence")
        self._depth_files = file_names.pair_depth_files(self._files, depth) if depth else {}
        if depth:
            self.features.add("depth sensor")

    def frames(self, every: int = 1) -> Iterator[SourceFrame]:
        names = file_names.distinct_names(self._files)
        numbers = range(0, len(self._files), every)
        for number, frame in zip(numbers, map_ahead(self._read, self._files[::every]), strict=True):
            if isinstance(frame, InputError):
                log.warning("skipped %s", frame)
                self.skipped += 1
                continue
            if self._depth_files and frame.depth is None:
                reason = f"no depth image is within {file_names.SAME_MOMENT} s"
                self.problems.note("depth not in use", reason, self._files[number].name)
            yield SourceFrame(number, names[number], frame)

    def _read(self, file: Path) -> Frame | InputError:
        """An error is returned, to be told in its turn."""
        try:
            rgb, depth_file = read_colour(file), self._depth_files.get(file)
            depth = read_depth_values(depth_file) if depth_file else None
            with naming(file):
                return self._frame(rgb, depth, self._stamps.get(file))
        except InputError as error:
            return error
