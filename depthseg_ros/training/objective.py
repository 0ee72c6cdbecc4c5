"""The losses of one batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from depthseg_ros.arrays import Array
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.labels import indices_of
from depthseg_ros.training import losses
from depthseg_ros.training.augmentation import degrade_depth
from depthseg_ros.training.config import Schedule
from depthseg_ros.training.extra_data import Group
from depthseg_ros.training.learner import NetworkOutputs
from depthseg_ros.training.views import Batch

_HEIGHT_WEIGHT = 0.1


class Objective:
    def __init__(
        self, model: Model, schedule: Schedule, label_counts: Array, groups: Sequence[Group] = ()
    ) -> None:
        """`groups` says what each label id stands for, if some are coarse."""
        self._model, self._schedule = model, schedule
        coarse = groups[len(model.classes) :]
        self._members = torch.zeros(len(coarse), len(model.classes))
        for row, group in zip(self._members, coarse, strict=True):
            row[list(group)] = 1
        counts = torch.from_numpy(label_counts[: len(model.classes)]).float()
        self._class_weights = (counts / counts.sum()).clamp(min=1e-4) ** -schedule.class_balance

    def sensor(self, batch: Batch, rng: np.random.Generator) -> Tensor:
        """Some frames get an imperfect sensor and the rest get none, so one model serves both."""
        schedule = self._schedule
        sensors = [
            (degrade_depth(depth, rng) if schedule.sensor_faults else depth)
            * (rng.random() < schedule.sensor_share)
            for depth in batch["depth"].cpu().numpy()
        ]
        return torch.from_numpy(np.stack(sensors)).to(batch["depth"])

    def losses(self, outputs: NetworkOutputs, batch: Batch) -> dict[str, Tensor]:
        """Each term, with its weight applied."""
        logits, log_depth = outputs.logits, outputs.log_depth
        schedule = self._schedule
        terms: dict[str, Tensor] = {}
        if logits is not None:
            terms |= self._label_losses(logits, batch)
        if log_depth is not None:
            if schedule.tilt_loss:
                tilt = losses.tilt_loss(log_depth, batch["camera"], batch["ground"], batch["down"])
                terms["tilt"] = schedule.tilt_loss * tilt
            target = self._depth_target(batch).log()
            if schedule.depth_in_metres:
                log_depth, target = (
                    log_depth.exp(),
                    target.exp().where(target.isfinite(), torch.nan),
                )
            loss = losses.depth_loss(
                log_depth, target, schedule.gradient_loss, schedule.gradient_steps
            )
            terms["depth"] = schedule.depth_loss * loss
        if outputs.height is not None and outputs.log_height_error is not None:
            loss = losses.height_loss(outputs.height, outputs.log_height_error, batch["heights"])
            terms["height"] = _HEIGHT_WEIGHT * loss
        return terms

    def _label_losses(self, logits: Tensor, batch: Batch) -> dict[str, Tensor]:
        schedule, labels, classes = self._schedule, batch["labels"], len(self._model.classes)
        weights, members = self._class_weights.to(logits.device), self._members.to(logits.device)
        terms = {"label": losses.segmentation_loss(logits, labels, weights, schedule.iou_loss)}
        allowed = logits.new_ones(())
        if len(members):
            coarse = losses.class_shares(labels, classes + len(members))[..., classes:]
            terms["coarse"] = losses.coarse_loss(logits, coarse, members)
            allowed = 1 - coarse @ (1 - members)
        if "taught" in batch:
            divergence = losses.teacher_loss(logits, batch["taught"], allowed)
            terms["teacher"] = schedule.teacher_loss * divergence
        return terms

    def _depth_target(self, batch: Batch) -> Tensor:
        """No sensor reaches the sky, so its label says that it is as far as the model can see."""
        (_, far), classes = self._model.architecture.depth_range, self._model.classes
        target = batch.get("filled_depth", batch["depth"]).clamp(max=far)
        for sky in indices_of(classes, "sky"):
            labels = batch["labels"][:, None]
            labels = functional.interpolate(labels, target.shape[1:], mode="nearest-exact")
            target[labels.squeeze(1) == sky] = far
        return target
