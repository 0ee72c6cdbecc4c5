"""Scoring samples through a `Stream`. A run is all of them with one source of depth."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace

from depthseg_ros.errors import NoDepthError
from depthseg_ros.evaluation.samples import Sample, SampleSet
from depthseg_ros.evaluation.scorer import Prediction, Scorer
from depthseg_ros.frame import Frame
from depthseg_ros.io.background import Background
from depthseg_ros.io.problems import Problems
from depthseg_ros.outputs.labelling import note_doubts
from depthseg_ros.result import Segmentation
from depthseg_ros.stream import Stream


def score_runs(stream: Stream, sample_set: SampleSet, scorers: Mapping[str, Scorer]) -> None:
    """`scorers` are by source of depth, and each gets a stream like this one, and a thread.

    A frame that lacks a run's sensor falls back to the estimate, as it would on the robot.
    """
    parameters = asdict(stream.parameters)
    streams = {source: stream.segmenter.stream(**parameters) for source in scorers}
    with ExitStack() as stack:
        scoring = {source: stack.enter_context(Background[None]()) for source in scorers}
        for sample in sample_set.samples:
            for source, scorer in scorers.items():
                if not sample_set.one_camera:
                    streams[source].reset()
                frame = _with_only(source, sample.frame)
                try:
                    timed = _timed(streams[source], frame, sample.name, sample_set.problems)
                except NoDepthError as error:
                    sample_set.problems.note("frame skipped", str(error), sample.name)
                else:
                    scoring[source].submit(_score, scorer, sample, *timed)


def predict(stream: Stream, frame: Frame, name: str, problems: Problems) -> Prediction:
    return _prediction(*_timed(stream, frame, name, problems))


def _with_only(source: str, frame: Frame) -> Frame:
    return replace(
        frame,
        depth=frame.depth if source == "sensor" else None,
        points=frame.points if source == "lidar" else None,
    )


def _timed(
    stream: Stream, frame: Frame, name: str, problems: Problems
) -> tuple[Segmentation, float]:
    """The result, and the seconds up to its full-size labels."""
    started = time.perf_counter()
    result = stream.segment_frame(frame)
    _, seconds = result.labels, time.perf_counter() - started
    note_doubts(problems, frame, result, name)
    return result, seconds


def _score(scorer: Scorer, sample: Sample, result: Segmentation, seconds: float) -> None:
    scorer.add(sample, _prediction(result, seconds))


def _prediction(result: Segmentation, seconds: float) -> Prediction:
    return Prediction(
        labels=result.labels,
        depth=result.depth,
        estimate=result.estimated_depth if result.grids else None,
        source=result.depth_source,
        seconds=seconds,
        confidence=result.confidence,
    )
