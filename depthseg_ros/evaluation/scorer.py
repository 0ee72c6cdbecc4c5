"""One run's scores, gathered frame by frame. Offline and live evaluation both end here."""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.classes import Classes
from depthseg_ros.datasets.base import DepthProtocol
from depthseg_ros.depth.anchoring import anchor
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.legend import Legend
from depthseg_ros.evaluation.metrics import (
    Confusion,
    DepthErrors,
    ErrorsByDistance,
    Reliability,
    in_protocol,
    near_depth_edges,
)
from depthseg_ros.evaluation.pages import jpeg
from depthseg_ros.evaluation.panels import Panels, paint_panels
from depthseg_ros.evaluation.samples import Sample
from depthseg_ros.frame import Frame
from depthseg_ros.geometry.resampling import resize_nearest
from depthseg_ros.labels import UNLABELLED

if TYPE_CHECKING:
    from depthseg_ros.io.video import VideoWriter

_EXAMPLES = 3
_WITHHELD = 0.1
_DENSE = 0.5  # of the pixels: a depth image with fewer readings does not show its edges


class Prediction(NamedTuple):
    """`estimate` is D-DFN's own depth, where the route can see it."""

    labels: Array
    depth: Array
    estimate: Array | None
    source: str
    seconds: float
    confidence: Array | None = None


class Example(NamedTuple):
    merit: float
    name: str
    caption: str
    jpeg: bytes


def readings_of(frame: Frame, source: str = "") -> Array | None:
    """The frame's measured depth at the image's size, from `source` or else the best it has."""
    if frame.depth is not None and source != "lidar":
        return resize_nearest(frame.depth.metres, size_of(frame.rgb))
    return frame.lidar_depth.metres if frame.lidar_depth else None


class Scorer:
    """`classes` are the user's, if any. `true_labels` are those that the ground truth can hold."""

    def __init__(
        self,
        model: Model,
        video: "VideoWriter | None" = None,
        *,
        protocol: DepthProtocol | None = None,
        classes: Classes | None = None,
        true_labels: Collection[int] = range(UNLABELLED),
    ) -> None:
        self._video, self._protocol = video, protocol
        classes = classes or Classes(model)
        self.legend = Legend(classes.names, classes.palette, model.architecture.depth_range)
        # Any other label is an error where it is given, but no class to average over.
        self._as_scored = np.full(256, UNLABELLED, np.uint8)
        self._as_scored[list(true_labels)] = list(true_labels)
        self.confusion = Confusion(len(classes.names))
        self._at_depth_edges = Confusion(len(classes.names))
        self._reliability = Reliability()
        self._depth, self._cropped_depth = DepthErrors(), DepthErrors()
        self._by_distance = ErrorsByDistance(far=self.legend.depth_range[1])
        self._sources: Counter[str] = Counter()
        self._labelled = 0
        self._rng = np.random.default_rng(0)
        self.seconds = array("d")
        self.best: list[Example] = []
        self.worst: list[Example] = []

    def add(self, sample: Sample, prediction: Prediction) -> None:
        self.seconds.append(prediction.seconds)
        self._sources[prediction.source] += 1
        readings = readings_of(sample.frame, prediction.source)
        depth_error = self._add_depth(readings, prediction)
        panels = cache(partial(self._panels, sample, prediction, readings))
        if sample.labels is not None:
            if (right := self._add_labels(sample, sample.labels, prediction)) is not None:
                self._rank(right, sample.name, f"{right:.1%} of pixels right", panels)
        elif depth_error is not None and not self._labelled:
            self._rank(-depth_error, sample.name, f"depth {depth_error:.1%} off", panels)
        if self._video:
            self._video.write(panels().for_video(self.legend), sample.frame.stamp)

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {
            "frames": len(self.seconds),
            "frames_by_depth_source": dict(self._sources),
            "latency_ms": percentiles(self.seconds),
            "depth": self._depth.summary() or None,
            "depth_by_distance": self._by_distance.summary() or None,
            "cropped_depth": self._cropped_depth.summary() or None,
            "labels": None,
        }
        if (confusion := self.confusion).matrix.any():
            at_edges = self._at_depth_edges
            summary["labels"] = {
                "frames": self._labelled,
                **confusion.summary(self.legend.names),
                "edge_accuracy": at_edges.pixel_accuracy if at_edges.matrix.any() else None,
                "ece": self._reliability.error if self._reliability.counts.any() else None,
                "confusion": confusion.matrix.tolist(),
            }
        return summary

    def _add_labels(self, sample: Sample, truth: Array, prediction: Prediction) -> float | None:
        """Returns the share of pixels that are right, unless all are void."""
        if truth.shape != prediction.labels.shape:
            raise InputError(
                "{}: the ground truth is {}x{} and the image {}x{}".format(
                    sample.name, *size_of(truth), *size_of(prediction.labels)
                )
            )
        self._labelled += 1
        self.confusion.add(truth, cv2.LUT(prediction.labels, self._as_scored))
        if (depth := sample.frame.depth) and depth.density >= _DENSE:
            near = near_depth_edges(resize_nearest(depth.metres, size_of(truth)))
            self._at_depth_edges.add(truth[near], prediction.labels[near])
        if prediction.confidence is not None:
            self._reliability.add(truth, prediction.labels, prediction.confidence)
        scored = truth != UNLABELLED
        right = np.count_nonzero((truth == prediction.labels) & scored)
        return float(right / np.count_nonzero(scored)) if scored.any() else None

    def _add_depth(self, readings: Array | None, prediction: Prediction) -> float | None:
        """A sensor cannot be scored against itself, so LIDAR is scored on withheld points."""
        if readings is None or prediction.estimate is None or prediction.source == "sensor":
            return None
        depth = prediction.estimate
        if prediction.source == "lidar":
            withheld = self._rng.random(readings.shape, np.float32) < _WITHHELD
            depth, readings = anchor(depth, readings * ~withheld), readings * withheld
        _, far = self.legend.depth_range
        truth = readings * (readings <= far)
        self._depth.add(truth, depth)
        self._by_distance.add(truth, depth)
        if self._protocol:
            cropped_truth, cropped_depth = in_protocol(truth, depth, self._protocol)
            self._cropped_depth.add(cropped_truth, cropped_depth)
        known = truth > 0
        return float(np.abs(depth[known] / truth[known] - 1).mean()) if known.any() else None

    def _rank(self, merit: float, name: str, caption: str, panels: Callable[[], Panels]) -> None:
        full = len(self.best) == _EXAMPLES
        if full and self.worst[-1].merit <= merit <= self.best[-1].merit:
            return
        example = Example(merit, name, caption, jpeg(panels().side_by_side()))
        self.best = sorted([*self.best, example], reverse=True)[:_EXAMPLES]
        self.worst = sorted([*self.worst, example])[:_EXAMPLES]

    def _panels(self, sample: Sample, prediction: Prediction, readings: Array | None) -> Panels:
        return paint_panels(
            sample.frame.rgb,
            self.legend,
            labels=prediction.labels,
            depth=prediction.depth,
            truth=sample.labels,
            readings=readings,
        )


def percentiles(seconds: Sequence[float]) -> dict[str, float]:
    ranks = {"p50": 50, "p95": 95, "p99": 99, "max": 100}
    return {name: 1000 * float(np.percentile(seconds, rank)) for name, rank in ranks.items()}
