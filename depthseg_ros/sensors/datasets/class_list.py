"""The list of classes beside a user's label images, and those images as class indices."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthseg_ros.architecture import UNLABELLED
from depthseg_ros.errors import InputError
from depthseg_ros.sensors.arrays import Array
from depthseg_ros.sensors.datasets.base import Colour, spaced_colour
from depthseg_ros.sensors.image_files import naming
from depthseg_ros.sensors.pixels import open_picture

_FILES = ("classes.txt", "classes.csv", "class_names.txt", "labelmap.txt", "palette.csv")
_VOID = ("void", "unlabelled", "unlabeled", "ignore")
_COLUMNS = {
    "name": ("name", "class", "classes", "label", "class_name"),
    "id": ("id", "index", "pixel value", "class_id"),
    "colour": ("r", "g", "b", "red", "green", "blue", "colour", "color"),
}
_COLOUR = r"#[0-9a-fA-F]{6}|\d+[\s,;]+\d+[\s,;]+\d+"
_LINE = re.compile(
    rf"(?:(?P<id>\d+)[\s,;:.]+)?(?P<name>.+?)(?:[\s,;:]+(?P<colour>{_COLOUR})(?::.*)?)?[\s,;]*"
)
_TITLE_LINES = 3
_UNKNOWN = -1


class Entry(NamedTuple):
    id: int
    name: str
    colour: Colour | None


@dataclass(frozen=True)
class ClassList:
    """`entries` include those that mark pixels as unlabelled; `names` do not."""

    entries: tuple[Entry, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries if not _is_void(entry.name))

    @property
    def palette(self) -> tuple[Colour, ...]:
        colours = [entry.colour for entry in self.entries if not _is_void(entry.name)]
        return tuple(colour or spaced_colour(index) for index, colour in enumerate(colours))

    def read_labels(self, path: Path) -> tuple[Array, dict[int, int]]:
        """Class indices, and the colour of each id if a palette's indices were taken as ids."""
        with naming(path), open_picture(path.read_bytes()) as picture:
            if picture.format == "JPEG":
                raise InputError("JPEG does not keep labels; export them as PNG")
            values, mode = np.asarray(picture).astype(np.int64), picture.mode
            # A PNG's transparent palette entry is often the background class, so only alpha counts.
            opaque = values[..., -1] > 0 if mode.endswith("A") else np.ones(values.shape[:2], bool)
            if mode in ("1", "L", "LA") or mode.startswith("I"):
                return self._by_id(np.atleast_3d(values)[..., 0], opaque), {}
            rgb = np.asarray(picture.convert("RGBA"))[..., :3].astype(np.int64)
            codes, grey = _code(*rgb.transpose(2, 0, 1)), (rgb == rgb[..., :1])[opaque].all()
            if self.entries[0].colour:
                known = {0: UNLABELLED} | {
                    int(_code(*e.colour)): self._index(e) for e in self.entries if e.colour
                }
                labels = _look_up(codes, known, opaque)
                if (labels != _UNKNOWN).all():
                    return labels.astype(np.uint8), {}
                if not grey:
                    strange = tuple(rgb[labels == _UNKNOWN][0].tolist())
                    raise InputError(
                        f"the colour {strange} is not in the class list; was the picture smoothed?"
                    )
            if grey:
                return self._by_id(rgb[..., 0], opaque), {}
            if mode != "P":
                raise InputError("its labels are colours, so the class list must give each colour")
            ids, first = np.unique(values, return_index=True)
            colours = dict(zip(ids.tolist(), codes.ravel()[first].tolist(), strict=True))
            return self._by_id(values, opaque), colours

    def _by_id(self, ids: Array, opaque: Array) -> Array:
        known = {UNLABELLED: UNLABELLED} | {entry.id: self._index(entry) for entry in self.entries}
        labels = _look_up(ids, known, opaque)
        if (strange := ids[labels == _UNKNOWN]).size:
            listed = [entry.id for entry in self.entries]
            raise InputError(
                f"id {strange[0]} is not in the class list, whose ids are {min(listed)} to "
                f"{max(listed)}; if 0 means unlabelled, make `void` the list's first line"
            )
        return labels.astype(np.uint8)

    def _index(self, entry: Entry) -> int:
        return UNLABELLED if _is_void(entry.name) else self.names.index(entry.name)


def find_class_list(root: Path) -> Path | None:
    found = {path.name.lower(): path for path in root.iterdir()}
    return next((found[name] for name in _FILES if name in found), None)


def read_class_list(path: Path) -> ClassList:
    """One class a line, as `[id] name [colour]`, or a table with headings."""
    with naming(path):
        lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
        lines = [line for line in lines if line.strip(",;") and not line.startswith("#")]
        rows = [row for row in _table(lines) or map(_line, lines) if row["name"] != "__ignore__"]
        if not all(row["name"] for row in rows):
            raise InputError("a class has no name")
        if len({not row["id"] for row in rows}) > 1:
            raise InputError("either every class has an id or none has")
        entries = tuple(
            Entry(_whole(row["id"]) if row["id"] else position, row["name"], _colour(row["colour"]))
            for position, row in enumerate(rows)
        )
        classes = ClassList(entries)
        if not 2 <= len(classes.names) <= UNLABELLED:
            raise InputError(f"it must list 2 to {UNLABELLED} classes, not {len(classes.names)}")
        if len({entry.colour is None for entry in entries}) > 1:
            raise InputError("either every class has a colour or none has")
        for values in ([entry.id for entry in entries], classes.names, classes.palette):
            value, count = Counter[object](values).most_common(1)[0]
            if count > 1:
                raise InputError(f"{value} is listed {count} times")
        return classes


def _table(lines: list[str]) -> list[dict[str, str]]:
    """The rows under the headings; none if there are no headings."""
    for start, delimiter in product(range(min(len(lines), _TITLE_LINES + 1)), ",;\t"):
        first, *rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        headings = [cell.strip().lower() for cell in first]
        if set(headings) & set(_COLUMNS["name"]) and (
            len(headings) > 1 or lines[0].lower() in _COLUMNS["name"]
        ):
            table = [dict(zip(headings, row, strict=False)) for row in rows]
            return [
                {
                    key: " ".join(row[title] for title in titles if title in row).strip()
                    for key, titles in _COLUMNS.items()
                }
                for row in table
            ]
    return []


def _line(line: str) -> dict[str, str]:
    match = _LINE.fullmatch(line)
    assert match  # any text is a name
    return {key: text.strip('" ') for key, text in match.groupdict("").items()}


def _colour(text: str) -> Colour | None:
    if not text:
        return None
    values = (
        bytes.fromhex(text[1:]) if text[0] == "#" else [*map(_whole, re.split(r"[\s,;]+", text))]
    )
    if len(values) != 3 or max(values) > 255:
        raise InputError(f"{text} is not a colour: give red, green and blue up to 255, or #rrggbb")
    return values[0], values[1], values[2]


def _whole(text: str) -> int:
    if not re.fullmatch(r"\d+(\.0*)?", text):
        raise InputError(f"{text!r} is not a whole number")
    return int(float(text))


def _is_void(name: str) -> bool:
    return name.lower() in _VOID


def _code(red: Array | int, green: Array | int, blue: Array | int) -> Array:
    return np.asarray(red * 65536 + green * 256 + blue)


def _look_up(values: Array, known: dict[int, int], opaque: Array) -> Array:
    keys, indices = np.array(sorted(known.items())).T
    place = np.searchsorted(keys, values).clip(max=len(keys) - 1)
    return np.where(opaque, np.where(keys[place] == values, indices[place], _UNKNOWN), UNLABELLED)
