"""Scoring a network in training, at the size of its labels, without exporting it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.datasets.base import DepthProtocol
from depthseg_ros.evaluation.metrics import (
    Confusion,
    DepthErrors,
    Reliability,
    depth_edges,
    in_protocol,
)
from depthseg_ros.geometry.resampling import resize_nearest
from depthseg_ros.nn.labelling import label_pixels
from depthseg_ros.outputs import painting
from depthseg_ros.training.config import Schedule
from depthseg_ros.training.frames import Frames
from depthseg_ros.training.learner import Learner, NetworkOutputs
from depthseg_ros.training.views import LABEL_SAMPLES, Batch

_BATCH = 4
_PICTURES = 4
_TAUGHT_VIEWS = 100
_TEMPERATURES: list[float] = np.geomspace(0.5, 2, 29).round(3).tolist()


class _Labelled(NamedTuple):
    labels: Array
    confidence: Array


@dataclass
class _LabelScores:
    everywhere: Confusion
    at_depth_edges: Confusion
    reliability: Reliability = field(default_factory=Reliability)

    def add(self, truth: Array, depth: Array, given: _Labelled) -> None:
        self.everywhere.add(truth, given.labels)
        self.reliability.add(truth, given.labels, given.confidence)
        edges = resize_nearest(depth_edges(depth), size_of(truth)) > 0
        self.at_depth_edges.add(truth[edges], given.labels[edges])


class Validation:
    def __init__(
        self, learner: Learner, model: Model, schedule: Schedule, protocol: DepthProtocol | None
    ) -> None:
        self._learner, self._model, self._protocol = learner, model, protocol
        self._sensor_share = schedule.sensor_share

    def scores(self, frames: Frames) -> dict[str, Any]:
        """By source of depth, the label scores; and under `depth`, D-DFN's errors."""
        classes, depth = len(self._model.classes), DepthErrors()
        labels: dict[str, _LabelScores] = {}
        for source, batch, outputs in self._outputs(frames):
            truths, depths = batch["labels"].cpu().numpy(), batch["depth"].cpu().numpy()
            if outputs.logits is not None:
                scores = labels.setdefault(
                    source, _LabelScores(Confusion(classes), Confusion(classes))
                )
                for truth, known, logits in zip(truths, depths, outputs.logits, strict=True):
                    scores.add(truth, known, _labelled(logits))
            if outputs.log_depth is not None and source == self._sources(frames)[0]:
                estimates = outputs.log_depth.exp().clamp(*self._model.architecture.depth_range)
                for known, estimate in zip(depths, estimates.cpu().numpy(), strict=True):
                    if self._protocol:
                        known, estimate = in_protocol(known, estimate, self._protocol)
                    depth.add(known, estimate)
        summary: dict[str, Any] = {
            source: scores.everywhere.summary(self._model.classes)
            | {
                "ece": scores.reliability.error,
                "edge_accuracy": scores.at_depth_edges.pixel_accuracy,
            }
            for source, scores in labels.items()
        }
        return summary | ({"depth": errors} if (errors := depth.summary()) else {})

    def best_temperature(self, frames: Frames) -> float:
        """The one with the least calibration error."""
        tried = {temperature: Reliability() for temperature in _TEMPERATURES}
        for _, batch, outputs in self._outputs(frames):
            if outputs.logits is None:
                return 1.0
            for truth, logits in zip(batch["labels"].cpu().numpy(), outputs.logits, strict=True):
                for temperature, reliability in tried.items():
                    given = _labelled(logits / temperature)
                    reliability.add(truth, given.labels, given.confidence)
        return min(tried, key=lambda temperature: tried[temperature].error)

    def teachers_temperature(self, frames: Frames) -> float:
        """The one that makes the network as confident as its teacher, on the same frames."""
        excess = dict.fromkeys(_TEMPERATURES, 0.0)
        for index in frames.evenly_spaced(_TAUGHT_VIEWS):
            batch = frames.plain([index], self._device, seed=index)
            logits = self._run(batch, self._sources(frames)[0]).logits
            if logits is not None and (taught := float(batch["taught"].amax(-1).mean())):
                for temperature in excess:
                    own = (logits.float() / temperature).softmax(1).amax(1).mean()
                    excess[temperature] += float(own) - taught
        if not any(excess.values()):
            return 1.0
        return min(excess, key=lambda temperature: abs(excess[temperature]))

    def pictures(self, frames: Frames) -> Array:
        """For a few frames, a row each: the true labels, the network's and estimated depth."""
        batch = frames.plain(frames.evenly_spaced(_PICTURES), self._device)
        outputs = self._run(batch, self._sources(frames)[0])
        palette, rows = np.array(self._model.palette, np.uint8), []
        for index, rgb in enumerate(batch["image"].cpu().numpy()):
            shown = [batch["labels"][index].cpu().numpy()]
            if outputs.logits is not None:
                shown.append(_labelled(outputs.logits[index]).labels)
            colours = (painting.colourise(resize_nearest(x, size_of(rgb)), palette) for x in shown)
            panels = [painting.overlay(rgb, colour) for colour in colours]
            if outputs.log_depth is not None:
                depth = cv2.resize(outputs.log_depth[index].exp().cpu().numpy(), size_of(rgb))
                near, far = self._model.architecture.depth_range
                panels.append(painting.colourise_depth(depth, near, far))
            rows.append(np.hstack(panels))
        return np.vstack(rows)

    @property
    def _device(self) -> torch.device:
        return next(self._learner.parameters()).device

    def _sources(self, frames: Frames) -> list[str]:
        """Of depth: those that training shows and these frames can give."""
        if self._sensor_share == 1:
            return ["sensor"]
        return (
            ["sensor", "estimated"] if self._sensor_share and frames.have_depth else ["estimated"]
        )

    def _outputs(self, frames: Frames) -> Iterator[tuple[str, Batch, NetworkOutputs]]:
        for start in range(0, len(frames), _BATCH):
            batch = frames.plain(range(start, min(start + _BATCH, len(frames))), self._device)
            for source in self._sources(frames):
                yield source, batch, self._run(batch, source)

    @torch.no_grad()
    def _run(self, batch: Batch, source: str) -> NetworkOutputs:
        sensor = batch["depth"] * (source == "sensor")
        outputs: NetworkOutputs = self._learner.eval()(batch, sensor)
        return outputs


def _labelled(logits: Tensor) -> _Labelled:
    """One frame, by the code that a bundle runs."""
    labels, confidence = label_pixels(logits[None], LABEL_SAMPLES)
    return _Labelled(labels.cpu().numpy(), confidence.cpu().numpy())
