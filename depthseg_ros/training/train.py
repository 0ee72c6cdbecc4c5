"""The training loop. Every epoch is seeded by its number, so a resumed run ends the same."""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from rich.progress import track
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.utils.data import default_collate

from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.metrics import Confusion
from depthseg_ros.nn.decoders import Decoders
from depthseg_ros.nn.encoder import Encoder
from depthseg_ros.runtime.bundle import ADAPTER_PREFIX
from depthseg_ros.runtime.encoder_weights import encoder_weights
from depthseg_ros.runtime.manifest import Model
from depthseg_ros.sensors.datasets import Dataset
from depthseg_ros.training import checkpoint, losses
from depthseg_ros.training.adapters import attach_adapters
from depthseg_ros.training.checkpoint import Checkpoint, Progress
from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.feature_cache import LABEL_SAMPLES, cache_views
from depthseg_ros.training.learner import Learner, simulate_sensors
from depthseg_ros.training.pasting import Cutout, collect_cutouts

log = logging.getLogger(__name__)

_HOLDOUT_RUNS = 5
_WARM_UP = 0.05  # of the run
_ADAPTER_PACE = 0.4  # of the learning rate


def train(config: TrainingConfig, dataset: Dataset, run: Path, views: Path) -> None:
    """Train on the dataset's `train` split into the folder `run`, or resume what is there."""
    names, held_out = hold_out(dataset.split("train"), config.holdout)
    progress = Progress(model=_describe(config, dataset, len(names)), config=config)
    saved = Checkpoint.load(run) if (run / checkpoint.FILE).exists() else None
    if saved and (saved.progress.model, saved.progress.config) != (progress.model, config):
        raise InputError(f"{run} holds a run with other settings or data; choose another folder")

    half = _has_fast_bfloat16()
    accelerator = Accelerator(mixed_precision="bf16" if half else "no")
    encoder = Encoder(config.architecture, encoder_weights(config.architecture.encoder))
    encoder.to(accelerator.device, torch.bfloat16 if half else torch.float32)
    cutouts = _cutouts(dataset, names, config.augmentation.paste_classes)
    files = cache_views(dataset, names + held_out, config, cutouts, encoder, views)
    files, validation = files[: len(names)], [paths[0] for paths in files[len(names) :]]

    torch.manual_seed(config.seed)
    decoders = Decoders(config.architecture, encoder.channels, len(dataset.class_names))
    decoders.add_module("adapters", attach_adapters(encoder))
    decoders.to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(decoders, config)
    if saved:
        saved.restore(decoders, optimiser)
        progress = saved.progress
    learner = accelerator.prepare(Learner(encoder, decoders, config))
    weights = _class_weights(files, len(dataset.class_names), config).to(accelerator.device)

    schedule = config.schedule
    for epoch in track(range(progress.epochs_done, schedule.epochs), "Training"):
        rng = np.random.default_rng([config.seed, epoch])
        torch.manual_seed(int(rng.integers(2**62)))
        order = [files[i][(i + epoch) % len(files[i])] for i in rng.permutation(len(files))]
        steps, totals = math.ceil(len(order) / schedule.batch_size), torch.zeros(2)
        learner.train()
        for step, batch in enumerate(_batches(order, schedule.batch_size, accelerator.device)):
            done = (epoch + (step + 0.5) / steps) / schedule.epochs
            rate = schedule.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            for group in optimiser.param_groups:
                group["lr"] = rate * group["pace"]
            logits, log_depth = learner(batch, simulate_sensors(batch["depth"], rng))
            label_loss = losses.segmentation_loss(logits, batch["labels"], weights)
            log_target = _depth_target(batch, progress.model).log()
            depth_loss = losses.depth_loss(log_depth, log_target, schedule.gradient_loss)
            optimiser.zero_grad()
            accelerator.backward(label_loss + schedule.depth_loss * depth_loss)
            optimiser.step()
            totals += torch.stack([label_loss, depth_loss]).detach().cpu() / steps
        progress = progress.model_copy(update={"epochs_done": epoch + 1})
        Checkpoint.capture(progress, decoders, optimiser).save(run)
        log.info("epoch %d: label loss %.3f, depth loss %.3f", epoch + 1, *totals)
        if validation:
            scores = _validate(learner, validation, len(weights), accelerator.device)
            log.info("held-out mIoU: %.1f with sensor depth, %.1f with estimated", *scores)


def hold_out(names: list[str], share: float) -> tuple[list[str], list[str]]:
    """Cut validation frames in contiguous runs, because neighbouring frames show one scene."""
    held = [index * _HOLDOUT_RUNS / len(names) % 1 >= 1 - share for index in range(len(names))]
    kept = [name for name, out in zip(names, held, strict=True) if not out]
    return kept, [name for name, out in zip(names, held, strict=True) if out]


def _describe(config: TrainingConfig, dataset: Dataset, frames: int) -> Model:
    return Model(
        name=config.name,
        classes=dataset.class_names,
        palette=dataset.palette,
        architecture=config.architecture,
        camera=dataset.camera,
        data=f"{frames} frames of {dataset.name}'s training split.",
        terms=dataset.terms,
    )


def _cutouts(dataset: Dataset, names: list[str], classes: Sequence[str]) -> list[list[Cutout]]:
    if unknown := set(classes) - set(dataset.class_names):
        raise InputError(f"paste_classes: {dataset.name} has no class {', '.join(sorted(unknown))}")
    indices = [dataset.class_names.index(name) for name in classes]
    return collect_cutouts(map(dataset.load, names), indices) if indices else []


def _depth_target(batch: dict[str, Tensor], model: Model) -> Tensor:
    """No sensor reaches the sky, so its label says that it is as far as the model can see."""
    far, middle = model.architecture.depth_range[1], LABEL_SAMPLES // 2
    target = batch["depth"].clamp(max=far)
    if "sky" in model.classes:
        labels = batch["labels"][:, middle::LABEL_SAMPLES, middle::LABEL_SAMPLES]
        target[labels == model.classes.index("sky")] = far
    return target


def _has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _optimiser(decoders: Decoders, config: TrainingConfig) -> torch.optim.Optimizer:
    adapters: list[Tensor] = []
    kernels: list[Tensor] = []
    others: list[Tensor] = []
    for name, parameter in decoders.named_parameters():
        group = (
            adapters
            if name.startswith(ADAPTER_PREFIX)
            else kernels
            if parameter.dim() > 1
            else others
        )
        group.append(parameter)
    groups: list[dict[str, Any]] = [
        {"params": kernels, "pace": 1.0},
        {"params": others, "pace": 1.0, "weight_decay": 0.0},
        {"params": adapters, "pace": _ADAPTER_PACE},
    ]
    return torch.optim.AdamW(groups, weight_decay=config.schedule.weight_decay)


def _class_weights(files: list[list[Path]], classes: int, config: TrainingConfig) -> Tensor:
    counts = torch.zeros(256)
    for paths in files:
        with safe_open(paths[0], "pt") as view:
            counts += view.get_tensor("labels").flatten().bincount(minlength=256)
    share = counts[:classes] / counts[:classes].sum()
    return share.clamp(min=1e-4) ** -config.schedule.class_balance


def _batches(paths: Sequence[Path], size: int, device: torch.device) -> Iterator[dict[str, Tensor]]:
    for start in range(0, len(paths), size):
        batch = default_collate([load_file(path) for path in paths[start : start + size]])
        yield {name: tensor.to(device) for name, tensor in batch.items()}


@torch.no_grad()
def _validate(
    learner: Learner, paths: list[Path], classes: int, device: torch.device
) -> list[float]:
    learner.eval()
    confusions = Confusion(classes), Confusion(classes)
    for batch in _batches(paths, 8, device):
        for confusion, sensor in zip(confusions, (batch["depth"], 0 * batch["depth"]), strict=True):
            probability = torch.nn.functional.interpolate(
                learner(batch, sensor)[0].softmax(1), scale_factor=LABEL_SAMPLES, mode="bilinear"
            )
            confusion.add(batch["labels"].cpu().numpy(), probability.argmax(1).cpu().numpy())
    return [confusion.mean_iou for confusion in confusions]
