"""manifest.json: what a bundle's model is, and the hashes of its files."""

from typing import Annotated

from pydantic import Field, model_validator

from depthseg_ros.architecture import UNLABELLED, Architecture, Settings
from depthseg_ros.sensors.camera import Camera

FORMAT = 1

Channel = Annotated[int, Field(ge=0, le=255)]


class Model(Settings):
    """Everything about a model but its numbers. `camera` is the one it was trained with."""

    name: str
    classes: tuple[str, ...] = Field(min_length=1, max_length=UNLABELLED)
    palette: tuple[tuple[Channel, Channel, Channel], ...]
    architecture: Architecture
    camera: Camera
    data: str
    terms: str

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
