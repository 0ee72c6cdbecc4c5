"""The encoder's frozen blocks run once per view; epochs then read their output from disk."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import save_file

from depthseg_ros.files import atomic_path
from depthseg_ros.nn.encoder import Encoder, normalise
from depthseg_ros.sensors.datasets import Dataset
from depthseg_ros.sensors.frame import LabelledFrame
from depthseg_ros.sensors.resampling import nearest_valid, resize_image, resize_nearest
from depthseg_ros.training.augmentation import make_view
from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.pasting import Cutout

LABEL_SAMPLES = 4  # per side of a grid cell


def cache_views(
    dataset: Dataset,
    names: Sequence[str],
    config: TrainingConfig,
    cutouts: Sequence[Sequence[Cutout]],
    encoder: Encoder,
    folder: Path,
) -> list[list[Path]]:
    """For each frame, the files of its views. Names follow content, so none can be stale."""
    settings = config.architecture.model_dump_json(
        include={"encoder", "input_size", "mean", "std", "blocks"}
    ) + config.augmentation.model_dump_json(exclude={"views", "paste_classes"})
    if encoder.adapted:
        settings += str(encoder.adapted)
    for cutout in chain.from_iterable(cutouts):
        settings += hashlib.sha256(cutout.rgb.tobytes() + cutout.labels.tobytes()).hexdigest()
    files = []
    for name in track(names, "Encoding views"):
        frame = dataset.load(name)
        digest = hashlib.sha256(f"{settings}{frame.camera}{dataset.camera}".encode())
        for array in (frame.rgb, frame.labels, frame.depth):
            digest.update(array.tobytes())
        key = digest.hexdigest()[:16]
        paths = [folder / f"{key}-{view}.safetensors" for view in range(config.augmentation.views)]
        for view, path in enumerate(paths):
            if not path.exists():
                rng = np.random.default_rng([int(key, 16), view])
                seen = make_view(frame, view, config.augmentation, cutouts, rng)
                with atomic_path(path) as partial:
                    save_file(_encode(seen, dataset, config, encoder), partial)
        files.append(paths)
    return files


def _encode(
    frame: LabelledFrame, dataset: Dataset, config: TrainingConfig, encoder: Encoder
) -> dict[str, torch.Tensor]:
    architecture = config.architecture
    width, height = architecture.grid_size
    arrays = {
        "image": resize_image(frame.rgb, architecture.input_size),
        "labels": resize_nearest(frame.labels, (width * LABEL_SAMPLES, height * LABEL_SAMPLES)),
        "depth": nearest_valid(frame.depth, architecture.grid_size),
        "camera": frame.camera.network_input(dataset.camera),
    }
    view = {name: torch.from_numpy(array) for name, array in arrays.items()}
    image = normalise(view["image"][None], architecture).to(next(encoder.parameters()))
    features, tokens = (part[0].to("cpu", torch.bfloat16) for part in encoder.run_frozen(image))
    view["features"] = features.view(height // 2, width // 2, -1)
    return view | {"tokens": tokens} if encoder.adapted else view
