"""Label and depth metrics that accumulate in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from depthseg_ros.arrays import Array
from depthseg_ros.datasets.base import DepthProtocol
from depthseg_ros.geometry.resampling import resize_nearest
from depthseg_ros.labels import UNLABELLED

EDGE_REACH = 5  # pixels

_CONFIDENCE_BINS = 15
_NEIGHBOURS = {"across": (np.s_[:, 1:], np.s_[:, :-1]), "down": (np.s_[1:, :], np.s_[:-1, :])}
_DEPTH_STEP = 1.1  # between neighbours, at an edge in depth
_ROOM_BOUNDS, _STREET_BOUNDS = (1, 2, 4), (5, 10, 20, 40)  # metres
_LOG_RATIO_STEP, _LOG_RATIO_STEPS = 0.001, 2500  # to each side of 0: a twelfth to twelve times


class Confusion:
    """Pixel counts by true class (rows) and predicted class. Scores are percentages.

    The last column counts pixels predicted as unlabelled, which are errors.
    """

    def __init__(self, classes: int) -> None:
        self.matrix = np.zeros((classes, classes + 1), np.int64)

    def add(self, truth: Array, predicted: Array) -> None:
        classes = len(self.matrix)
        pairs = _count_pairs(truth, predicted)[:classes]
        self.matrix += np.column_stack([pairs[:, :classes], pairs[:, classes:].sum(1)])

    @property
    def iou(self) -> Array:
        """Per class; NaN for a class that is neither present nor predicted."""
        hits = self.matrix.diagonal()
        return _percent(hits, self.matrix.sum(1) + self.matrix.sum(0)[:-1] - hits)

    @property
    def mean_iou(self) -> float:
        return float(np.nanmean(self.iou))

    @property
    def mean_accuracy(self) -> float:
        return float(np.nanmean(_percent(self.matrix.diagonal(), self.matrix.sum(1))))

    @property
    def pixel_accuracy(self) -> float:
        return float(100 * self.matrix.trace() / max(self.matrix.sum(), 1))

    def summary(self, classes: Sequence[str]) -> dict[str, Any]:
        ious = zip(classes, self.iou.tolist(), strict=True)
        return {
            "miou": self.mean_iou,
            "macc": self.mean_accuracy,
            "pixel_accuracy": self.pixel_accuracy,
            "iou": {name: None if np.isnan(iou) else iou for name, iou in ious},
        }


class Reliability:
    """How often labels are right, by the confidence that they were given."""

    def __init__(self) -> None:
        self.counts = np.zeros((256, 2), np.int64)  # by confidence: wrong, right

    def add(self, truth: Array, predicted: Array, confidence: Array) -> None:
        verdict = (truth == predicted).view(np.uint8) | 2 * (truth == UNLABELLED).view(np.uint8)
        self.counts += _count_pairs(confidence, verdict)[:, :2]

    @property
    def error(self) -> float:
        """The expected calibration error (Guo et al. 2017) over 15 equal bins, in percent."""
        levels = (np.arange(256) + 0.5) / 256
        wrong, right = self.counts.T
        excess = levels * (wrong + right) - right
        by_bin = np.bincount((levels * _CONFIDENCE_BINS).astype(int), excess)
        return float(100 * np.abs(by_bin).sum() / max(self.counts.sum(), 1))


class DepthErrors:
    """The usual monocular depth errors, pooled over every pixel that has a true depth."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()

    def add(self, truth: Array, predicted: Array) -> None:
        known = truth > 0
        error = predicted - truth
        ratio = predicted[known] / truth[known]
        for name, total in {
            "squared": np.square(error[known]).sum(),
            "log10": np.abs(np.log(ratio)).sum() / np.log(10),
            "abs_rel": np.abs(ratio - 1).sum(),
            "delta1": np.count_nonzero((ratio > 1 / 1.25) & (ratio < 1.25)),
        }.items():
            self._sums[name] += float(total)
            self._counts[name] += ratio.size
        for name, (one, other) in _NEIGHBOURS.items():
            both = (known[one] & known[other]).view(np.uint8)
            self._sums[name] += cv2.norm(error[one], error[other], cv2.NORM_L1, both)
            self._counts[name] += int(np.count_nonzero(both))

    def summary(self) -> dict[str, float]:
        """Empty if no pixel had a true depth. `gradient` needs dense depth, not LIDAR's."""
        means = {name: float(self._sums[name] / n) for name, n in self._counts.items() if n}
        if "squared" in means:
            means = {"rms": means.pop("squared") ** 0.5} | means
        gradient = means.pop("across", 0.0) + means.pop("down", 0.0)
        pairs = min(self._counts["across"], self._counts["down"])
        return means | {"gradient": gradient} if 4 * pairs > self._counts["squared"] else means


class ErrorsByDistance:
    """Depth errors in bands of true distance, for a model that sees as far as `far` metres."""

    def __init__(self, far: float) -> None:
        bounds = _STREET_BOUNDS if far > _STREET_BOUNDS[-1] else _ROOM_BOUNDS
        between = (f"{nearer} to {farther} m" for nearer, farther in pairwise(bounds))
        self._bounds, self._names = bounds, [f"under {bounds[0]} m", *between]
        self._names.append(f"beyond {bounds[-1]} m")
        self._abs_rel = np.zeros(len(self._names))
        # A histogram of log ratios for each band gives a median in constant memory.
        self._counts = np.zeros((len(self._names), 2 * _LOG_RATIO_STEPS + 1), np.int64)

    def add(self, truth: Array, predicted: Array) -> None:
        known = truth > 0
        for band, (nearer, farther) in enumerate(pairwise((0, *self._bounds, np.inf))):
            within = known & (truth >= nearer) & (truth < farther)
            ratio = predicted[within] / truth[within]
            self._abs_rel[band] += np.abs(ratio - 1).sum()
            steps = np.rint(np.log(ratio) / _LOG_RATIO_STEP) + _LOG_RATIO_STEPS
            bins = steps.clip(0, 2 * _LOG_RATIO_STEPS).astype(np.intp)
            self._counts[band] += np.bincount(bins, minlength=self._counts.shape[1])

    def summary(self) -> dict[str, dict[str, float]]:
        """By band, nearest first. `bias` is the median error in percent; positive is too far."""
        bands: dict[str, dict[str, float]] = {name: {} for name in self._names}
        for name, abs_rel, counts in zip(self._names, self._abs_rel, self._counts, strict=True):
            if readings := int(counts.sum()):
                median = np.searchsorted(counts.cumsum(), readings / 2) - _LOG_RATIO_STEPS
                bias = 100 * float(np.expm1(median * _LOG_RATIO_STEP))
                bands[name] = {"readings": readings, "abs_rel": abs_rel / readings, "bias": bias}
        return bands if self._counts.any() else {}


def depth_edges(depth: Array) -> Array:
    """1 where the readings around a pixel differ by a step, and 0 elsewhere."""
    window = np.ones((3, 3), np.uint8)
    nearest = cv2.erode(np.where(depth > 0, depth, depth.max()), window)
    edges: Array = cv2.dilate(depth, window) > _DEPTH_STEP * nearest
    return edges.view(np.uint8)


def near_depth_edges(depth: Array) -> Array:
    """The pixels within `EDGE_REACH` of an edge, of which `depth_edges` marks the first."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * EDGE_REACH - 1,) * 2)
    return cv2.dilate(depth_edges(depth), disc).view(bool)


def in_protocol(truth: Array, predicted: Array, protocol: DepthProtocol) -> tuple[Array, Array]:
    (width, height), (kept_width, kept_height) = protocol
    left, top = (width - kept_width) // 2, (height - kept_height) // 2
    crop = np.s_[top : top + kept_height, left : left + kept_width]
    return resize_nearest(truth, protocol.size)[crop], cv2.resize(predicted, protocol.size)[crop]


def _count_pairs(first: Array, second: Array) -> Array:
    """How often each of the 256x256 pairs of bytes stands at one place in the two."""
    rows = [np.asarray(each, np.uint8).reshape(1, -1) for each in (first, second)]
    return cv2.calcHist(rows, [0, 1], None, [256, 256], [0, 256, 0, 256]).astype(np.int64)


def _percent(part: Array, whole: Array) -> Array:
    return np.where(whole > 0, 100 * part / whole.clip(1), np.nan)
