"""Scoring samples through `Segmenter`, once for each source of depth."""

import time
from collections.abc import Iterable, Sequence

from depthseg_ros.evaluation.samples import Sample
from depthseg_ros.evaluation.scorer import Prediction, Scorer
from depthseg_ros.runtime.result import DepthSource
from depthseg_ros.runtime.segmenter import Segmenter
from depthseg_ros.sensors.frame import Frame
from depthseg_ros.sensors.video import VideoWriter


def evaluate(
    segmenter: Segmenter,
    samples: Iterable[Sample],
    sources: Sequence[DepthSource],
    video: VideoWriter | None = None,
) -> dict[str, Scorer]:
    """A frame that lacks a run's sensor falls back to the estimate, as it would on the robot."""
    scorers: dict[str, Scorer] = {
        source: Scorer(segmenter.model, video if source == sources[0] else None)
        for source in sources
    }
    for sample in samples:
        for source, scorer in scorers.items():
            scorer.add(sample, _predict(segmenter, sample.frame, source))
    return scorers


def _predict(segmenter: Segmenter, frame: Frame, source: str) -> Prediction:
    depth = frame.depth if source == "sensor" else None
    points = frame.points if source == "lidar" else None
    started = time.perf_counter()
    result = segmenter.segment(frame.rgb, depth, frame.camera, points)
    labels, seconds = result.labels, time.perf_counter() - started
    return Prediction(labels, result.depth, result.estimated_depth, result.depth_source, seconds)
