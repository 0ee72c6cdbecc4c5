"""Label pictures as class indices. They hold ids, palette indices or colours."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depthseg_ros.arrays import Array, size_of
from depthseg_ros.datasets.class_list import ClassList
from depthseg_ros.datasets.formats.export import Annotation, check_same_size, split_of_folder
from depthseg_ros.datasets.pairing import partners
from depthseg_ros.errors import InputError
from depthseg_ros.io.images import naming
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.messages.pixels import open_picture

log = logging.getLogger(__name__)

_UNKNOWN = -1


@dataclass(frozen=True, kw_only=True)
class Mask(Annotation):
    reader: "MaskReader"

    def labels(self, size: tuple[int, int]) -> Array:
        labels = self.reader.read(self.source)
        check_same_size(self.source, size_of(labels), size)
        return labels


def pair_masks(
    classes: ClassList,
    images: Mapping[str, Path],
    masks: Mapping[str, Path],
    split_of: Callable[[str], str | None] = split_of_folder,
) -> dict[str, Mask]:
    """The images that have a label picture, by name."""
    paired, reader = partners(images, masks, "label picture"), MaskReader(classes)
    if stray := sorted(set(masks.values()) - set(paired.values())):
        log.warning("%d files match no image and are left out, such as %s", len(stray), stray[0])
    return {
        name: Mask(image=images[name], source=path, split=split_of(name), reader=reader)
        for name, path in paired.items()
    }


class MaskReader:
    """Reads one dataset's pictures, whose palettes must agree if their indices are the ids."""

    def __init__(self, classes: ClassList) -> None:
        entries = classes.entries
        self._ids = [entry.id for entry in entries]
        self._by_id = {UNLABELLED: UNLABELLED} | {e.id: classes.index(e) for e in entries}
        self._by_colour = {
            int(_code(np.array(entry.colour))): classes.index(entry)
            for entry in entries
            if entry.colour
        }
        self._first_seen: dict[int, tuple[int, Path]] = {}  # a palette index's colour, and where

    def read(self, path: Path) -> Array:
        with naming(path), open_picture(path.read_bytes()) as picture:
            if picture.format == "JPEG":
                raise InputError("JPEG does not keep labels; export them as PNG")
            values, mode = np.asarray(picture), picture.mode
            values = values if values.dtype == np.uint8 else values.astype(np.int64)
            # A PNG's transparent palette entry is often the background class, so only alpha counts.
            opaque = values[..., -1] > 0 if mode.endswith("A") else np.ones(values.shape[:2], bool)
            if mode in ("1", "L", "LA") or mode.startswith("I"):
                return self._from_ids(np.atleast_3d(values)[..., 0], opaque)
            rgb = np.asarray(picture.convert("RGBA"))[..., :3].astype(np.int64)
            is_grey = (rgb == rgb[..., :1])[opaque].all()
            if self._by_colour:
                labels = _look_up(_code(rgb), {0: UNLABELLED} | self._by_colour, opaque)
                if (labels != _UNKNOWN).all():
                    return labels.astype(np.uint8)
                if not is_grey:
                    strange = tuple(rgb[labels == _UNKNOWN][0].tolist())
                    raise InputError(
                        f"the colour {strange} is not in the class list; was the picture smoothed?"
                    )
            if is_grey:
                return self._from_ids(rgb[..., 0], opaque)
            if mode != "P":
                raise InputError("its labels are colours, so the class list must give each colour")
            self._check_palette(values, _code(rgb), path)
            return self._from_ids(values, opaque)

    def _from_ids(self, ids: Array, opaque: Array) -> Array:
        labels = _look_up(ids, self._by_id, opaque)
        if (strange := ids[labels == _UNKNOWN]).size:
            raise InputError(
                f"id {strange[0]} is not in the class list, whose ids are {min(self._ids)} to "
                f"{max(self._ids)}; if 0 means unlabelled, make `void` the list's first line"
            )
        return labels.astype(np.uint8)

    def _check_palette(self, indices: Array, colours: Array, path: Path) -> None:
        used, places = np.unique(indices, return_index=True)
        for index, colour in zip(used.tolist(), colours.ravel()[places].tolist(), strict=True):
            known, other = self._first_seen.setdefault(index, (colour, path))
            if known != colour:
                raise InputError(
                    f"it and {other} give id {index} different colours, so their palettes' "
                    "indices are no ids; give each class its colour in the class list"
                )


def _code(rgb: Array) -> Array:
    """One number for each colour."""
    return np.asarray(rgb[..., 0] * 65536 + rgb[..., 1] * 256 + rgb[..., 2])


def _look_up(values: Array, known: dict[int, int], opaque: Array) -> Array:
    if values.dtype == np.uint8:  # far quicker than searching for each pixel
        table = _look_up(np.arange(256), known, np.ones(256, bool)).astype(np.int16)
        return np.where(opaque, table.take(values), np.int16(UNLABELLED))
    keys, indices = np.array(sorted(known.items())).T
    place = np.searchsorted(keys, values).clip(max=len(keys) - 1)
    return np.where(opaque, np.where(keys[place] == values, indices[place], _UNKNOWN), UNLABELLED)
