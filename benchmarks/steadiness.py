"""How much labels flicker with smoothing and without, and what it does to their accuracy."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import typer

from depthseg_ros import Segmenter
from depthseg_ros.arrays import Array
from depthseg_ros.datasets import open_dataset
from depthseg_ros.evaluation.metrics import Confusion
from depthseg_ros.io.images import list_images, read_colour
from depthseg_ros.labels import UNLABELLED

_NOISE = 4  # grey levels
_STILL_FRAMES = 16

app = typer.Typer()


def _labels(
    segmenter: Segmenter, images: list[Array], rate: float, *, smoothing: bool
) -> list[Array]:
    stream = segmenter.stream(smoothing=smoothing)
    return [stream.segment(rgb, stamp=index / rate).labels for index, rgb in enumerate(images)]


def _sources(before: Array, after: Array) -> Array:
    """Where each pixel was, by a finer flow than the one that smoothing uses."""
    greys = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (after, before)]
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*greys, None)  # type: ignore[call-overload]
    return np.asarray(flow + np.indices(flow.shape[:2], np.float32)[::-1].transpose(1, 2, 0))


def _changed(before: Array, after: Array, sources: Array) -> float:
    carried = cv2.remap(before, sources, None, cv2.INTER_NEAREST, borderValue=UNLABELLED)
    return float((carried != after)[carried != UNLABELLED].mean())


@app.command()
def flicker(folder: Path, model: str = "indoor", rate: float = 30) -> None:
    """On a folder of consecutive frames, and on its first frame repeated with fresh noise.

    The model may end in a precision: indoor:fp32.
    """
    name, _, precision = model.partition(":")
    segmenter, rng = Segmenter(name, precision=precision or "auto"), np.random.default_rng(0)
    moving = [read_colour(path) for path in list_images(folder)]
    noises = (rng.normal(0, _NOISE, moving[0].shape) for _ in range(_STILL_FRAMES))
    still = [(moving[0] + noise).clip(0, 255).astype(np.uint8) for noise in noises]
    motion = [_sources(*pair) for pair in pairwise(moving)]
    for smoothing in (False, True):
        pairs = pairwise(_labels(segmenter, moving, rate, smoothing=smoothing))
        shares = [_changed(*pair, sources) for pair, sources in zip(pairs, motion, strict=True)]
        at_rest = np.diff(_labels(segmenter, still, rate, smoothing=smoothing), axis=0) != 0
        print(f"smoothing {smoothing}: moving {np.mean(shares):.1%}, still {at_rest.mean():.2%}")


@app.command()
def accuracy(camvid: Path) -> None:
    """`outdoor` on CamVid's `val`, which is one labelled video at 15 Hz."""
    segmenter, dataset = Segmenter("outdoor", classes="camvid"), open_dataset(camvid)
    frames = [dataset.load(name) for name in dataset.split("val")]
    for smoothing in (False, True):
        confusion = Confusion(len(segmenter.class_names))
        predicted = _labels(segmenter, [frame.rgb for frame in frames], 15, smoothing=smoothing)
        for frame, labels in zip(frames, predicted, strict=True):
            confusion.add(frame.labels, labels)
        print(f"smoothing {smoothing}: {confusion.mean_iou:.2f} mIoU")


if __name__ == "__main__":
    app()
