"""manifest.json: what a bundle's model is, and the hashes of its files."""

import math
from typing import Annotated

from pydantic import Field, model_validator

from depthseg_ros.bundle.architecture import AnyArchitecture
from depthseg_ros.geometry.camera import Camera
from depthseg_ros.geometry.ground import CameraPose
from depthseg_ros.labels import UNLABELLED
from depthseg_ros.settings import Settings

FORMAT = 4  # each adds optional keys to the one before

_IN_WORDS = {
    "focal_ratio": ("the focal length", "times the training camera's", 1),
    "height": ("the height", "m", 1),
    "pitch": ("the pitch", "degrees", 180 / math.pi),
    "roll": ("the roll", "degrees", 180 / math.pi),
}

Channel = Annotated[int, Field(ge=0, le=255)]


class Coverage(Settings):
    """The lenses and poses that training showed: least and most, in metres and radians."""

    focal_ratio: tuple[float, float] | None = None
    height: tuple[float, float] | None = None
    pitch: tuple[float, float] | None = None
    roll: tuple[float, float] | None = None

    def outside(self, focal_ratio: float, pose: CameraPose | None) -> list[str]:
        """In words, each value that training did not cover."""
        values = {"focal_ratio": focal_ratio} | (pose._asdict() if pose else {})
        found = []
        for name, value in values.items():
            if (span := getattr(self, name)) and not span[0] - 1e-3 <= value <= span[1] + 1e-3:
                what, unit, factor = _IN_WORDS[name]
                given, least, most = (f"{number * factor:.3g}" for number in (value, *span))
                found.append(f"{what} is {given} {unit}, and training had {least} to {most}")
        return found


class Model(Settings):
    """Everything about a model but its numbers. `camera` is the one it was trained with."""

    name: str
    classes: tuple[str, ...] = Field(min_length=1, max_length=UNLABELLED)
    palette: tuple[tuple[Channel, Channel, Channel], ...]
    architecture: AnyArchitecture
    camera: Camera
    data: str
    terms: str
    coverage: Coverage = Coverage()

    @model_validator(mode="after")
    def _one_colour_per_class(self) -> "Model":
        if not len(self.classes) == len(self.palette) == len(set(self.palette)):
            raise ValueError("the palette needs one distinct colour per class")
        return self


class Manifest(Settings):
    """`files` maps each file that the runtime reads to its SHA-256."""

    format: int = FORMAT
    model: Model
    files: dict[str, str]
