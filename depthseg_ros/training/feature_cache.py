"""Views on disk, so that the encoder's frozen blocks run once per view and not once per epoch."""

import hashlib
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save_file

from depthseg_ros.datasets.labelled_frame import LabelledFrame
from depthseg_ros.io.files import atomic_path
from depthseg_ros.training.views import Batch, Viewer


class FeatureCache:
    """`encode` adds the frozen features to a view, and `encoder` says all that they depend on.

    File names follow content, so none can be stale, and runs that differ elsewhere share them.
    """

    def __init__(
        self, folder: Path, viewer: Viewer, encode: Callable[[Batch], Batch], encoder: str
    ) -> None:
        self._folder, self._viewer, self._encode = folder, viewer, encode
        model = viewer.model
        augmentation = viewer.augmentation.model_dump_json(exclude={"views", "paste_classes"})
        architecture = model.architecture
        sizes = architecture.input_size, architecture.grid_size, architecture.camera_aware
        self._settings = hashlib.sha256(
            f"{encoder}{sizes}{architecture.brightens}{model.camera}{model.classes}{augmentation}".encode()
        )
        for cutout in chain.from_iterable(viewer.cutouts):
            self._settings.update(cutout.rgb.tobytes() + cutout.labels.tobytes())

    def key(self, frame: LabelledFrame) -> str:
        digest = self._settings.copy()
        digest.update(frame.digest)
        return digest.hexdigest()[:16]

    def view(self, key: str, view: int, load: Callable[[], LabelledFrame]) -> Batch:
        path = self._folder / f"{key}-{view}.safetensors"
        if not path.exists():
            rng = np.random.default_rng([int(key, 16), view])
            with atomic_path(path) as partial:
                save_file(self._encode(self._viewer.view(load(), view, rng)), partial)
        return load_file(path)
