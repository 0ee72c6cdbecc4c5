"""Everything a run is made of, built from its configuration and dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor

from depthseg_ros.bundle.folder import ADAPTER_PREFIX, Bundle
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.datasets import Dataset
from depthseg_ros.datasets.splits import hold_out, spread
from depthseg_ros.errors import InputError
from depthseg_ros.labels import indices_of
from depthseg_ros.training.adapters import block_of
from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.depth_filler import DepthFiller
from depthseg_ros.training.extra_data import ExtraFrames, label_groups
from depthseg_ros.training.feature_cache import FeatureCache
from depthseg_ros.training.frames import Frames, Load
from depthseg_ros.training.learners import build_learner
from depthseg_ros.training.near_objects import NearObject, collect_near_objects
from depthseg_ros.training.pasting import Cutout, collect_cutouts
from depthseg_ros.training.ranges import widened
from depthseg_ros.training.teacher import Teacher
from depthseg_ros.training.validation import Validation
from depthseg_ros.training.views import Viewer
from depthseg_ros.training.warm_start import warm_start

_INT8_VIEWS = 32


class Experiment:
    """`network` is the learner as it runs: in mixed precision, and in step with other processes.

    `validation` serves if the configuration holds no frames out itself. `load_for_training` takes
    the place of the dataset's `load` for the frames that are trained on.
    """

    def __init__(
        self,
        config: TrainingConfig,
        dataset: Dataset,
        views: Path,
        validation: Sequence[str] = (),
        load_for_training: Load | None = None,
    ) -> None:
        self.config, self.dataset = config, dataset
        self._load_for_training = load_for_training or dataset.load
        split = hold_out(dataset.split("train"), config.holdout)
        self.names = spread(split.kept, config.frames)
        self.held_out = split.held_out or list(validation)
        if not self.names:
            raise InputError(f"holdout {config.holdout} leaves no frame to train on")
        self._base = base = Bundle(config.start_from) if config.start_from else None
        teacher = Bundle(config.teacher) if config.teacher else None
        self.model = self._describe(base, teacher)
        self.label_groups = label_groups(config.extra_data, self.model)
        self._extras = [
            ExtraFrames(extra, self.model, self.label_groups) for extra in config.extra_data
        ]
        self._teacher = Teacher(teacher, self.model) if teacher else None

        half = _has_fast_bfloat16()
        self.accelerator = Accelerator(
            mixed_precision="bf16" if half else "no", cpu=not torch.cuda.is_available()
        )
        torch.manual_seed(config.seed)
        dtype = torch.bfloat16 if half else torch.float32
        self.learner = build_learner(config, len(self.model.classes), dtype)
        if base:
            warm_start(self.learner.trained, self.model, base)
        self.learner.trained.to(memory_format=torch.channels_last)
        self.network = self.accelerator.prepare(self.learner)
        self.validation = Validation(
            self.learner, self.model, config.schedule, dataset.depth_protocol
        )

        filler = DepthFiller(base) if base and config.fill_depth else None
        self._viewer = Viewer(
            self.model, config.augmentation, self._cutouts(), dataset.pose, filler
        )
        self._cache = None
        if config.augmentation.views:
            encode, identity = self.learner.with_frozen_features, self.learner.frozen_identity(base)
            self._cache = FeatureCache(views, self._viewer, encode, identity)

    def frames(self, names: Sequence[str]) -> Frames:
        return Frames(self.dataset.load, names, self._viewer, self._cache)

    def training_frames(self) -> Frames:
        viewer = replace(
            self._viewer,
            near_objects=self._near_objects(),
            teacher=self._teacher,
            teacher_share=self.config.schedule.teacher_share,
        )
        return Frames(self._load_for_training, self.names, viewer, self._cache, self._extras)

    def int8_ranges(self, frames: Frames) -> dict[str, Tensor]:
        ranges, base = self.learner.int8_ranges(frames.sample_images(_INT8_VIEWS)), self._base
        if base is None or self.config.schedule.train_adapters:
            return ranges
        same_encoder = base.model.architecture.encoder == self.config.architecture.encoder
        return widened(ranges, base) if same_encoder else ranges

    def optimiser(self) -> torch.optim.Optimizer:
        """A group's `pace` is its share of the learning rate."""
        schedule = self.config.schedule
        kernels: list[Tensor] = []
        others: list[Tensor] = []
        adapters: dict[int, list[Tensor]] = {}
        for name, parameter in self.learner.trained.named_parameters():
            if name.startswith(ADAPTER_PREFIX):
                adapters.setdefault(block_of(name), []).append(parameter)
            else:
                (kernels if parameter.dim() > 1 else others).append(parameter)
        groups: list[dict[str, Any]] = [
            {"params": kernels, "pace": 1.0},
            {"params": others, "pace": 1.0, "weight_decay": 0.0},
        ]
        for block, parameters in adapters.items():
            slower = schedule.adapter_decay ** (max(adapters) - block)
            groups.append({"params": parameters, "pace": schedule.adapter_pace * slower})
        return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)

    def _describe(self, base: Bundle | None, teacher: Bundle | None) -> Model:
        dataset = self.dataset
        data, terms = f"{len(self.names)} frames of {dataset.name}'s training split.", dataset.terms
        if dataset.provenance:
            data += f" {dataset.provenance}"
        for extra in self.config.extra_data:
            labels = "with coarse labels" if extra.classes else "without labels"
            data += f" Images of {Path(extra.folder).name}, {labels}."
            terms += f"\n\n{extra.terms}"
        if base and base.model.terms not in terms:
            data += f" It started from `{base.model.name}`: {base.model.data}"
            terms += f"\n\n{base.model.terms}"
        if teacher:
            data += f" Its views were also model-labelled, by `{teacher.model.name}`."
            terms += f"\n\n{teacher.model.terms}"
        return Model(
            name=self.config.name,
            classes=dataset.class_names,
            palette=dataset.palette,
            architecture=self.config.architecture,
            camera=dataset.camera,
            data=data,
            terms="\n\n".join(dict.fromkeys(terms.split("\n\n"))),
        )

    def _cutouts(self) -> list[list[Cutout]]:
        indices = self._indices("paste_classes", self.config.augmentation.paste_classes)
        return collect_cutouts(map(self._load_for_training, self.names), indices) if indices else []

    def _near_objects(self) -> list[NearObject]:
        indices = self._indices("near_classes", self.config.augmentation.near_classes)
        if not indices or not (filler := self._viewer.filler):
            return []
        frames = map(self._load_for_training, self.names)
        posed = (replace(frame, pose=self._viewer.pose_of(frame)) for frame in frames)
        if not (found := collect_near_objects(map(filler.filled, posed), indices)):
            raise InputError("near_classes: no frame shows one that is large and whole")
        return found

    def _indices(self, key: str, classes: Sequence[str]) -> list[int]:
        dataset = self.dataset
        found = {name: indices_of(dataset.class_names, name) for name in classes}
        if unknown := ", ".join(sorted(name for name in classes if not found[name])):
            raise InputError(f"{key}: {dataset.name} has no class {unknown}")
        return [index for name in classes for index in found[name]]


def _has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
