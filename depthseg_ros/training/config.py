"""What a file in config/ says about a training run."""

from pathlib import Path

import yaml
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from depthseg_ros.architecture import Architecture, Settings
from depthseg_ros.errors import InputError, describe


class Augmentation(Settings):
    """Each frame is encoded `views` times: as it is, mirrored, and then at random."""

    views: PositiveInt = 8
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.85, 1.6)
    stretch: float = Field(default=1.15, ge=1)
    roll_degrees: NonNegativeFloat = 6
    colour: float = Field(default=0.25, ge=0, lt=1)
    paste_classes: tuple[str, ...] = ()


class Schedule(Settings):
    """An epoch shows one view of each frame."""

    epochs: PositiveInt = 32
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 2e-3
    weight_decay: NonNegativeFloat = 0.1
    feature_dropout: float = Field(default=0.2, ge=0, lt=1)
    class_balance: NonNegativeFloat = 0.25
    depth_loss: NonNegativeFloat = 2
    gradient_loss: NonNegativeFloat = 1


class TrainingConfig(Settings):
    """`holdout` is the share of training frames kept out, in contiguous runs, for validation."""

    name: str
    architecture: Architecture
    augmentation: Augmentation = Augmentation()
    schedule: Schedule = Schedule()
    holdout: float = Field(default=0, ge=0, lt=1)
    seed: int = Field(default=0, ge=0)

    @classmethod
    def load(cls, path: Path) -> "TrainingConfig":
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except (OSError, yaml.YAMLError, ValidationError) as error:
            raise InputError(f"cannot use the configuration {path}: {describe(error)}") from error
