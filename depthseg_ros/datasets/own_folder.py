"""A user's own frames: labels in any format, and optionally depth and a camera file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from depthseg_ros.arrays import size_of
from depthseg_ros.colours import spaced_colour
from depthseg_ros.datasets.base import Dataset
from depthseg_ros.datasets.formats import formats_in, read_export
from depthseg_ros.datasets.formats.export import BACKGROUND, Annotation, split_named
from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.datasets.pairing import listed_names
from depthseg_ros.datasets.sensor_files import DepthFolder, read_camera_file, sensor_folder
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.io.images import naming
from depthseg_ros.labels import UNLABELLED, canonical

_GAPS = 0.02  # of a frame, between polygons that were meant to meet


class OwnFolder(Dataset):
    """Without a camera file, `assumed` stands in.

    If a model's `classes` include all of the folder's, the labels are given as that model's.
    """

    def __init__(self, root: Path, assumed: Camera, classes: Sequence[str] = ()) -> None:
        super().__init__(root)
        export = read_export(root)
        self.name, self.terms = root.resolve().name, export.terms
        self.provenance, self.usual_model = export.provenance, export.usual_model
        self._annotations = dict(sorted(export.annotations.items()))
        self.test_split = "test" if self.has_split("test") else "val"

        self.class_names, self.palette = export.classes.names, export.classes.palette
        self._indices = np.arange(UNLABELLED + 1, dtype=np.uint8)
        self._adopt(classes)

        sensors = sensor_folder(root)
        self._depth = DepthFolder(sensors, self._annotations)
        self.depth_files, self.depth_scale = self._depth.files, self._depth.scale
        self.has_depth = bool(self.depth_files)

        self._calibration, self._assumed = read_camera_file(sensors), assumed
        self.is_calibrated = self._calibration.camera is not None
        first = next(iter(self._annotations.values()))
        self.camera = self._camera(first, size_of(first.rgb()))

    @classmethod
    def recognises(cls, root: Path) -> bool:
        return bool(formats_in(root))

    def every_name(self) -> list[str]:
        return list(self._annotations)

    def load(self, name: str) -> LabelledFrame:
        annotation = self._annotations[name]
        rgb = annotation.rgb()
        size = size_of(rgb)
        labels = self._indices[annotation.labels(size)]
        camera = self._camera(annotation, size)
        return LabelledFrame(rgb, camera, labels, self._depth.metres(name, size))

    def _adopt(self, classes: Sequence[str]) -> None:
        """Polygons name only the classes that occur, and `background` comes unasked."""
        places = {canonical(name): index for index, name in enumerate(classes)}
        own = list(map(canonical, self.class_names))
        if set(own) - set(places) == {BACKGROUND} and self._is_only_gaps(own.index(BACKGROUND)):
            places[BACKGROUND] = UNLABELLED
        if set(own) <= set(places) and len(set(own)) == len(own):
            self._indices[: len(own)] = [places[name] for name in own]
            colours = dict(zip(own, self.palette, strict=True))
            self.class_names = tuple(classes)
            self.palette = tuple(
                colours.get(canonical(name), spaced_colour(i)) for i, name in enumerate(classes)
            )

    def _is_only_gaps(self, index: int) -> bool:
        """More than that cannot go unscored, since a model's mistakes there would go unseen."""
        labels = (item.labels(size_of(item.rgb())) for item in self._annotations.values())
        return all(np.mean(frame == index) <= _GAPS for frame in labels)

    def _camera(self, annotation: Annotation, size: tuple[int, int]) -> Camera:
        with naming(annotation.image):
            return self._calibration.camera_for(size) or self._assumed.assumed_for(size)

    def _listed(self, split: str) -> list[str] | None:
        """A list comes first. Without one, `train` is what the export does not set aside."""
        listed = super()._listed(split)
        if listed is None and split != "train":
            return self._exported(split_named(split)) or None
        return listed

    def _exported(self, split: str | None) -> list[str]:
        return [name for name, item in self._annotations.items() if split and item.split == split]

    def _names_in(self, path: Path) -> list[str]:
        return listed_names(path, self._annotations)
