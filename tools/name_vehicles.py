"""Split a street dataset's coarse "vehicle" and "person" labels with a detector's boxes.

`python -m tools.name_vehicles DATASET OUT` writes the training split as a folder for `extra_data`.
It needs `pip install transformers`. The finer labels are model-labelled.
"""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
import numpy as np
import typer
from rich.progress import track

from depthseg_ros.arrays import Array
from depthseg_ros.datasets import open_dataset
from depthseg_ros.io.images import write_image
from depthseg_ros.labels import indices_of

VEHICLES = ("car", "truck", "bus", "motorcycle", "bicycle")
NAMED = (*VEHICLES, "person", "rider")

_DETECTOR = "facebook/detr-resnet-50"  # Apache-2.0, trained on COCO
_DETECTOR_WIDTH = 720
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_POSSIBLE, _SURE = 0.5, 0.9
_TWO_WHEELERS = ("motorcycle", "bicycle")


class Box(NamedTuple):
    name: str
    score: float
    left: int
    top: int
    right: int
    bottom: int

    @property
    def pixels(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    def sits_on(self, other: "Box") -> bool:
        is_above = self.top < other.top < self.bottom < other.bottom
        return is_above and other.left < (self.left + self.right) / 2 < other.right


class Detector:
    def __init__(self) -> None:
        self._torch, transformers = import_module("torch"), import_module("transformers")
        network = transformers.DetrForObjectDetection.from_pretrained(_DETECTOR, use_kernels=False)
        self._network = network.eval().requires_grad_(False)

    def boxes(self, rgb: Array) -> list[Box]:
        height, width = rgb.shape[:2]
        size = _DETECTOR_WIDTH, round(_DETECTOR_WIDTH * height / width)
        image = (cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC) / 255 - _MEAN) / _DEVIATION
        found = self._network(self._torch.from_numpy(image[None]).permute(0, 3, 1, 2).float())
        scores, kinds = found.logits[0].softmax(1)[:, :-1].max(1)
        middles, sizes = np.split(found.pred_boxes[0].numpy(), 2, axis=1)
        corners = np.hstack([middles - sizes / 2, middles + sizes / 2]).clip(0, 1)
        corners = np.round(corners * (width, height, width, height)).astype(int)
        return [
            Box(self._network.config.id2label[int(kind)], float(score), *box.tolist())
            for score, kind, box in zip(scores, kinds, corners, strict=True)
            if score > _POSSIBLE
        ]


def named(
    labels: Array, boxes: Sequence[Box], vehicles: Array, people: Array, first_id: int
) -> Array:
    """Within the two masks, a pixel gets the name that all the boxes over it agree on.

    The ids of `NAMED` count from `first_id`.
    """
    two_wheelers = [box for box in boxes if box.name in _TWO_WHEELERS]
    persons = [
        box._replace(name="rider") if any(map(box.sits_on, two_wheelers)) else box
        for box in boxes
        if box.name == "person"
    ]
    # Someone with a vehicle in their box may be riding one that was not found.
    persons = [
        box._replace(score=0) if box.name == "person" and vehicles[box.pixels].any() else box
        for box in persons
    ]
    labels = labels.copy()
    for mask, rivals in ((vehicles, [b for b in boxes if b.name in VEHICLES]), (people, persons)):
        possible, sure = np.zeros((2, len(NAMED), *labels.shape), bool)
        for box in rivals:
            possible[NAMED.index(box.name)][box.pixels] = True
            sure[NAMED.index(box.name)][box.pixels] |= box.score > _SURE
        agreed = mask & sure.any(0) & (possible.sum(0) == 1)
        labels[agreed] = first_id + sure.argmax(0)[agreed]
    return labels


def main(
    source: Path,
    output: Path,
    vehicles: Annotated[str, typer.Option(help="The dataset's class for all vehicles.")],
    people: Annotated[str, typer.Option(help="Its class for walkers and riders alike.")] = "",
) -> None:
    dataset, detector = open_dataset(source), Detector()
    classes = dataset.class_names
    if unknown := [name for name in (vehicles, people) if name and not indices_of(classes, name)]:
        raise typer.BadParameter(f"{source} has no class {unknown[0]}, only {', '.join(classes)}")
    for folder in ("images", "labels"):
        (output / folder).mkdir(parents=True)
    lines = [*classes, *(f"detected {name}" for name in NAMED)]
    (output / "classes.txt").write_text("\n".join(lines) + "\n", "utf-8")
    for name in track(dataset.split("train")):
        frame, file = dataset.load(name), f"{Path(name).stem}.png"
        driven, living = (np.isin(frame.labels, indices_of(classes, c)) for c in (vehicles, people))
        labels = named(frame.labels, detector.boxes(frame.rgb), driven, living, len(classes))
        write_image(output / "images" / file, frame.rgb)
        write_image(output / "labels" / file, labels)


if __name__ == "__main__":
    typer.run(main)
