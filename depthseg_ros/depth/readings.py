"""A depth image's values as metres, with 0 for no reading (REP 117, REP 118)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.errors import InputError
from depthseg_ros.geometry.resampling import nearest_valid

MILLIMETRES = 1000.0

_IMPLAUSIBLE_METRES = 300
_NO_READING_FROM = np.float32(1e9)  # some simulators send the largest float for no reading
_SATURATED = 65535
_SAMPLES_A_SIDE = 32


@dataclass(frozen=True, eq=False)
class DepthImage:
    """Depth as a sensor sent it. Labels need only a sample, so all of it is converted on demand.

    `unit` is the metres in one unit of `values`; 0 takes millimetres for integers, else metres.
    """

    values: Array
    unit: float = 0.0

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.values)

    @cached_property
    def metres(self) -> Array:
        """float32, with 0 for no reading."""
        return self._in_metres(self.values)

    def sampled(self, size: tuple[int, int]) -> Array:
        """As `metres`, with the reading nearest the centre of each cell of a coarser grid."""
        return self._in_metres(nearest_valid(self.values, size, self._limit))

    def at(self, rows: Array, columns: Array, size: tuple[int, int]) -> Array:
        """As `metres`, in N blocks of an image of `size`, each given by its rows and columns."""
        width, height = self.size
        rows = ((rows + 0.5) * (height / size[1])).astype(np.intp)
        columns = ((columns + 0.5) * (width / size[0])).astype(np.intp)
        return self._in_metres(self.values.take(width * rows[:, :, None] + columns[:, None, :]))

    @property
    def density(self) -> float:
        """About the share of its pixels that have a reading."""
        sample = _sample(self.values)
        return np.count_nonzero((sample > 0) & (sample < self._limit)) / sample.size

    @property
    def metres_per_unit(self) -> float:
        return self.unit or (1 if self.values.dtype.kind == "f" else 1 / MILLIMETRES)

    @property
    def _limit(self) -> float:
        if self.values.dtype.kind != "f":
            return _SATURATED if self.values.itemsize == 2 else math.inf
        return float(_NO_READING_FROM) if self.values.itemsize > 2 else math.inf

    def _in_metres(self, values: Array) -> Array:
        if values.dtype.kind != "f":
            return to_metres(values, 1 / self.unit if self.unit else MILLIMETRES)
        metres = _without_invalid(values)
        return metres * np.float32(self.unit) if self.unit else metres


def to_metres(values: Array, units_per_metre: float = MILLIMETRES) -> Array:
    """Integers are in the given unit; floats are metres already."""
    if values.dtype.kind == "f":
        check_is_metres(values)
        return _without_invalid(values)
    metres: Array = values.astype(np.float32) / np.float32(units_per_metre)
    metres[(values == _SATURATED) | (values < 0)] = 0
    return metres


def cloud_unit(*, points_unit: float, depth_unit: float, has_depth_image: bool) -> float:
    """A cloud's metres per unit, or 0 if unstated. `depth_unit` serves a LIDAR that is alone."""
    return points_unit or (0.0 if has_depth_image else depth_unit)


def is_beyond_any_sensor(metres: Array) -> bool:
    finite = metres[(metres > 0) & (metres < _NO_READING_FROM)]
    return bool(2 * np.count_nonzero(finite > _IMPLAUSIBLE_METRES) > len(finite))


def check_is_metres(values: Array) -> None:
    if is_beyond_any_sensor(_sample(values)):
        raise InputError(
            f"most depths exceed {_IMPLAUSIBLE_METRES} m: floating-point depth must be in metres, "
            "not millimetres"
        )


def _sample(values: Array) -> Array:
    down, across = (length // _SAMPLES_A_SIDE | 1 for length in values.shape[:2])
    return values[down // 2 :: down, across // 2 :: across]


def _without_invalid(depth: Array) -> Array:
    with np.errstate(over="ignore"):
        depth = np.ascontiguousarray(depth, np.float32)
    # As unsigned integers, NaN and whatever is negative come after infinity.
    return np.where(depth.view(np.uint32) < _NO_READING_FROM.view(np.uint32), depth, np.float32(0))
