"""Colour, depth and label images on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from depthseg_ros.arrays import Array
from depthseg_ros.depth.readings import MILLIMETRES, to_metres
from depthseg_ros.errors import InputError
from depthseg_ros.io.float_tiff import float_tiff_values, floats_to_rgb
from depthseg_ros.messages.colour import picture_to_rgb
from depthseg_ros.messages.depth import depth_picture
from depthseg_ros.messages.pixels import open_picture

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff"),
    *(".bmp", ".webp", ".ppm", ".pgm", ".pnm"),
)
# Pictures all the same: they are listed, so that none is left out without a word.
UNREADABLE_SUFFIXES = (
    *(".heic", ".heif", ".hif", ".avif", ".jxl", ".jp2", ".j2k", ".gif", ".tga", ".psd"),
    *(".exr", ".hdr", ".pfm", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"),
)
_ORIENTATION = 0x0112  # EXIF's tag


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in (*SUFFIXES, *UNREADABLE_SUFFIXES) and not path.is_dir()


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder by name, readable or not, without hidden and stray files."""
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(filter(is_picture, visible))


def find_entry(folder: Path, *names: str) -> Path | None:
    """The first of these files or folders that is there, in any letter case."""
    found = {path.name.lower(): path for path in folder.iterdir()}
    return next((found[name] for name in names if name in found), None)


def find_image(folder: Path, stem: str) -> Path:
    suffixes = (*SUFFIXES, *UNREADABLE_SUFFIXES)
    for suffix in (*suffixes, *map(str.upper, suffixes)):
        if (path := folder / f"{stem}{suffix}").is_file():
            return path
    raise InputError(f"{folder} has no image named {stem}")


def read_colour(path: Path) -> Array:
    """RGB, turned upright as a viewer shows it."""
    with naming(path):
        data = _picture_bytes(path)
        if (values := float_tiff_values(data)) is not None:
            return floats_to_rgb(values)
        with open_picture(data) as picture:
            is_upright = picture.getexif().get(_ORIENTATION, 1) == 1  # which spares a copy
            upright = picture if is_upright else ImageOps.exif_transpose(picture)
            return picture_to_rgb(upright or picture)


def read_depth(path: Path, units_per_metre: float = MILLIMETRES) -> Array:
    values = read_depth_values(path)
    with naming(path):
        return to_metres(values, units_per_metre)


def read_depth_values(path: Path) -> Array:
    """As they are stored, in whatever unit."""
    with naming(path):
        data = _picture_bytes(path)
        if (values := float_tiff_values(data)) is None:
            return depth_picture(data)
        if values.ndim != 2:
            raise InputError(f"depth must have one channel, not {values.shape[2]}")
        return values


def read_labels(path: Path) -> Array:
    with naming(path):
        return label_picture(_picture_bytes(path))


def label_picture(data: Array | bytes) -> Array:
    """The ids in a grey or indexed picture, also if an editor saved the grey as RGB."""
    with open_picture(data) as picture:
        if picture.format == "JPEG":
            raise InputError("JPEG does not keep label ids; save them as PNG")
        if picture.mode in ("L", "P"):  # they can hold nothing else
            return np.array(picture)
        ids = np.atleast_3d(np.asarray(picture))[..., : 3 if "R" in picture.getbands() else 1]
    if (ids != ids[..., :1]).any() or not np.array_equal(ids, np.rint(ids.clip(0, 255))):
        raise InputError("labels must be whole ids up to 255, not colours")
    return ids[..., 0].astype(np.uint8)


def write_image(path: Path, pixels: Array) -> None:
    """RGB or one channel, in the suffix's format. OpenCV's own writing hides a full disk."""
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    _, encoded = cv2.imencode(path.suffix, bgr)
    path.write_bytes(encoded.data)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of what is wrong with it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except KeyError as error:
        raise InputError(f"{path}: it has no {error}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _picture_bytes(path: Path) -> bytes:
    if path.suffix.lower() in UNREADABLE_SUFFIXES:
        kind = path.suffix.removeprefix(".").upper()
        raise InputError(f"{kind} pictures cannot be read; convert it to PNG or JPEG")
    return path.read_bytes()
