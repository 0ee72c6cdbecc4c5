"""Whether a back end reproduces a reference, in each of its outputs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from depthseg_ros.arrays import Array
from depthseg_ros.backends.contract import Backend, Blend
from depthseg_ros.backends.processor import has_vnni
from depthseg_ros.depth.estimate_channels import EstimateChannel
from depthseg_ros.errors import BackendError


class Limit(NamedTuple):
    floats: float
    int8: float
    int8_with_7_bit_weights: float

    def at(self, precision: str) -> float:
        if precision != "int8":
            return self.floats
        return self.int8 if has_vnni() else self.int8_with_7_bit_weights


# Shares; `_differences` says of what. docs/backends.md sets them beside what was measured.
LIMITS = {
    "typical depth": Limit(0.01, 0.07, 0.12),
    "worst depth": Limit(0.02, 0.30, 0.30),
    "height": Limit(0.15, 1.00, 1.50),
    "height error": Limit(0.02, 0.30, 0.40),
    "labels": Limit(0.01, 0.14, 0.18),
    "confidence": Limit(0.008, 0.07, 0.09),
    "probabilities": Limit(0.01, 0.12, 0.15),
}
# Quantiles, since single cells at an edge may fall on either side of it: many more of them in int8.
_WORST, _WORST_IN_INT8 = 0.99, 0.95
_ROUNDING = 1e-3


def outputs_for(backend: Backend, inputs: dict[str, Array]) -> dict[str, Array]:
    estimate = backend.encode(inputs["image"], inputs["camera"])
    labelled = backend.segment(inputs["depth"], inputs["measured"], inputs["camera"])
    given = {name: array for name, array in labelled._asdict().items() if array is not None}
    return {"estimate": estimate} | given


def check_reference(
    backend: Backend, reference: dict[str, Array], precision: str
) -> dict[str, Array]:
    """The back end's outputs, if they are the reference's."""
    outputs = outputs_for(backend, reference)
    faults = list(_malformed(outputs, reference)) or [
        f"{name} off by {difference:.1%}"
        for name, difference in _differences(outputs, reference, precision).items()
        if not difference <= LIMITS[name].at(precision)
    ]
    if not faults and "probabilities" in outputs:
        faults = list(_blend_faults(backend, reference, outputs["probabilities"]))
    if faults:
        raise BackendError(f"it does not reproduce the bundle's reference: {', '.join(faults)}")
    return outputs


def _malformed(outputs: dict[str, Array], reference: dict[str, Array]) -> Iterator[str]:
    if "probabilities" in reference and "probabilities" not in outputs:
        yield "probabilities missing"
    for name, actual in outputs.items():
        expected = reference.get(name, actual)
        if name == "estimate" and len(expected) == 1 and len(actual) == len(EstimateChannel):
            expected = expected.repeat(len(actual), 0)  # a reference may have depth alone
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            yield f"{name} {actual.dtype} {actual.shape} for {expected.dtype} {expected.shape}"
        elif not np.isfinite(actual).all():
            yield f"{name} not finite"
        elif name == "probabilities" and np.abs(actual.sum(-1) - 1).max() > _ROUNDING:
            yield "probabilities that do not sum to 1"


def _differences(
    outputs: dict[str, Array], reference: dict[str, Array], precision: str
) -> dict[str, float]:
    worst = _WORST_IN_INT8 if precision == "int8" else _WORST
    estimate, expected = outputs["estimate"], reference["estimate"]
    off = np.abs(estimate[: len(expected)] - expected)
    depth_off = off[EstimateChannel.DEPTH] / expected[EstimateChannel.DEPTH]
    confidence_off = np.abs(outputs["confidence"] - reference["confidence"].astype(float))
    differences = {
        "typical depth": np.median(depth_off),
        "worst depth": np.quantile(depth_off, worst),
        "labels": np.mean(outputs["labels"] != reference["labels"]),
        "confidence": confidence_off.mean() / 255,
    }
    if len(expected) == len(EstimateChannel):
        height, error = EstimateChannel.HEIGHT, EstimateChannel.HEIGHT_ERROR
        # Heights pass through zero, so they are set against the error that the model expects.
        differences["height"] = np.quantile(off[height] / expected[error], worst)
        differences["height error"] = np.quantile(off[error] / expected[error], worst)
    if "probabilities" in reference:
        moved = np.abs(outputs["probabilities"] - reference["probabilities"]).sum(-1) / 2
        differences["probabilities"] = moved.mean()
    return differences


def _blend_faults(backend: Backend, inputs: dict[str, Array], plain: Array) -> Iterator[str]:
    """Each class becomes the next, and the upper half of the grid remembers the first class."""
    height, width, classes = plain.shape
    merge = np.roll(np.eye(classes, dtype=np.float32), 1, axis=1)
    remembered, kept = np.zeros_like(plain), np.zeros((height, width), np.float32)
    remembered[..., 0] = kept[: height // 2] = 1
    expected = np.where(kept[..., None], remembered, np.roll(plain, 1, axis=2))
    blend = Blend(merge, remembered, kept)
    labels, _, blended = backend.segment(
        inputs["depth"], inputs["measured"], inputs["camera"], blend
    )
    if blended is None or not np.abs(blended - expected).mean() * classes <= _ROUNDING:
        yield "blended probabilities wrong"
    elif height > 1 and labels[0].any():
        yield "labels that ignore the blend"
