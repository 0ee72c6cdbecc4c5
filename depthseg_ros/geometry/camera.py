"""The pinhole camera model, with lens distortion where there is any."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from depthseg_ros.arrays import Array
from depthseg_ros.errors import InputError

# OpenCV 5 folded undistortPointsIter into undistortPoints.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 0.01)
_STEEPEST_RAY = math.tan(math.radians(87))  # beyond it, depth along z says nothing of a point


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels of an image of the given size. Pixel centres lie at integers.

    `distortion` is empty, OpenCV's k1 k2 p1 p2 k3 k4 k5 k6, or k1 to k4 of a fisheye lens.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_matrix(cls, matrix: object, size: tuple[int, int]) -> "Camera":
        values = np.asarray(matrix, float)
        if values.shape != (3, 3):
            raise InputError(f"intrinsics must be a 3x3 matrix, not {values.shape}")
        (fx, _, cx), (_, fy, cy), last_row = values.tolist()
        if not (np.isfinite(values).all() and fx > 0 and fy > 0 and last_row[:2] == [0, 0]):
            raise InputError(
                "intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with positive focal "
                f"lengths, not {values.tolist()}"
            )
        return cls(*size, fx, fy, cx, cy)

    def with_lens(self, model: str, coefficients: Sequence[float]) -> "Camera":
        """Add distortion as ROS names it. The count decides: Orbbec calls eight `plumb_bob`."""
        values = tuple(map(float, coefficients))
        fisheye = model in ("equidistant", "fisheye")
        if not fisheye and not any(values):
            return self
        count = 4 if fisheye else 8
        known = fisheye or model in ("", "plumb_bob", "rational_polynomial")
        if not known or any(values[count:]) or not np.isfinite(values).all():
            raise InputError(f"the distortion {model!r} {list(values)} is not supported")
        return replace(self, distortion=(values + (0.0,) * count)[:count], fisheye=fisheye)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def relative_focal(self) -> float:
        """Focal length in units of the image's size, which resizing leaves unchanged."""
        return math.sqrt(self.fx * self.fy / (self.width * self.height))

    def resized(self, size: tuple[int, int]) -> "Camera":
        """This camera after its image was resized."""
        across, down = size[0] / self.width, size[1] / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Camera(
            *size, self.fx * across, self.fy * down, cx, cy, self.distortion, self.fisheye
        )

    def cropped(self, share: float) -> tuple["Camera", tuple[slice, slice]]:
        """The camera of the image's centre, `share` times as wide and high, and where that is."""
        return self.centre((round(self.width * share), round(self.height * share)))

    def centre(self, size: tuple[int, int]) -> tuple["Camera", tuple[slice, slice]]:
        """The camera of a central window of this size, and where that is."""
        width, height = size
        left, top = (self.width - width) // 2, (self.height - height) // 2
        camera = replace(self, width=width, height=height, cx=self.cx - left, cy=self.cy - top)
        return camera, (slice(top, top + height), slice(left, left + width))

    def assumed_for(self, size: tuple[int, int]) -> "Camera":
        """A stand-in for an unknown camera: square pixels and this relative focal length."""
        guess = self.resized(size)
        if size[0] * self.height == size[1] * self.width:
            return guess
        focal = math.sqrt(guess.fx * guess.fy)
        return replace(guess, fx=focal, fy=focal)

    def network_input(self, training: "Camera") -> Array:
        """fx, fy, cx and cy as fractions of the image, then the focal ratio."""
        values = (
            self.fx / self.width,
            self.fy / self.height,
            (self.cx + 0.5) / self.width,
            (self.cy + 0.5) / self.height,
            self.focal_ratio(training),
        )
        return np.array(values, np.float32)

    def focal_ratio(self, training: "Camera") -> float:
        return self.relative_focal / training.relative_focal

    def rays(self) -> Array:
        """x/z and y/z of what each pixel sees, as (2, height, width); NaN if it has no such ray."""
        return _rays(self)

    def project(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Column and row for rays given as x/z and y/z; NaN far outside a distorted view."""
        if self.distortion:
            # Beyond the calibrated view the polynomial folds points back into the image.
            squared = x * x + y * y
            squared[squared > _widest_ray_squared(self)] = np.nan
            x, y = self._distort(x, y, squared)
        return x * self.fx + self.cx, y * self.fy + self.cy

    def _distort(self, x: Array, y: Array, squared: Array) -> tuple[Array, Array]:
        if self.fisheye:
            k1, k2, k3, k4 = self.distortion
            radius = np.sqrt(squared) + 1e-9
            angle = np.arctan(radius)
            a2 = angle * angle
            scale = angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4)))) / radius
            return x * scale, y * scale
        k1, k2, p1, p2, k3, k4, k5, k6 = self.distortion
        scale = 1 + squared * (k1 + squared * (k2 + squared * k3))
        scale /= 1 + squared * (k4 + squared * (k5 + squared * k6))
        scale += 2 * (p1 * y + p2 * x)
        return x * scale + p2 * squared, y * scale + p1 * squared


@lru_cache(maxsize=4)
def _rays(camera: Camera) -> Array:
    pixels = np.indices((camera.height, camera.width), np.float32)[::-1]
    if not camera.distortion:
        return np.stack([(pixels[0] - camera.cx) / camera.fx, (pixels[1] - camera.cy) / camera.fy])
    listed = np.ascontiguousarray(pixels.reshape(2, -1).T[:, None])
    lens = camera.matrix, np.array(camera.distortion)
    if camera.fisheye:
        rays = cv2.fisheye.undistortPoints(listed, *lens)
    else:
        rays = _undistort(listed, *lens, R=None, P=None, criteria=_UNTIL_CONVERGED)
    rays = np.ascontiguousarray(rays.reshape(-1, 2).T).reshape(pixels.shape)
    # OpenCV gives some number even where the lens model has no inverse, so each is projected back.
    with np.errstate(all="ignore"):
        squared = np.square(rays).sum(0)
        x, y = camera._distort(rays[0], rays[1], squared)
        miss = np.hypot(
            x * camera.fx + camera.cx - pixels[0], y * camera.fy + camera.cy - pixels[1]
        )
    return np.where((miss < 1) & (squared < _STEEPEST_RAY**2), rays, np.float32("nan"))


@lru_cache(maxsize=4)
def _widest_ray_squared(camera: Camera) -> float:
    return 1.1 * float(np.nan_to_num(np.square(camera.resized((64, 48)).rays()).sum(0)).max())


def fit_camera(camera: Camera, size: tuple[int, int], source: str) -> Camera:
    """Scale a camera to an image that was resized; refuse one that was cropped."""
    if not same_shape(camera.size, size):
        raise InputError(
            f"{source} describes a {camera.width}x{camera.height} image, "
            f"but the image is {size[0]}x{size[1]}"
        )
    return camera.resized(size)


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether one image could be the other, resized."""
    rounding = sum(max(size, other)) / 2  # half a pixel on each side of the smaller
    return math.isclose(size[0] * other[1], size[1] * other[0], rel_tol=0.01, abs_tol=rounding)
