"""What a file in config/ says about a training run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from depthseg_ros.bundle.architecture import AnyArchitecture
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.datasets import Dataset, open_dataset
from depthseg_ros.datasets.kitti_semantics import KittiElevenClasses
from depthseg_ros.errors import InputError, describe
from depthseg_ros.io.files import atomic_path
from depthseg_ros.resources import resource
from depthseg_ros.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]


class Augmentation(Settings):
    """Each frame has `views` cached views: as it is, mirrored, and then at random.

    With `views: null`, nothing is cached and every epoch draws new ones.
    """

    views: PositiveInt | None = 8
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.85, 1.6)
    stretch: float = Field(default=1.15, ge=1)
    roll_degrees: NonNegativeFloat = 6
    pitch_degrees: NonNegativeFloat = 0
    colour: float = Field(default=0.25, ge=0, lt=1)
    paste_classes: tuple[str, ...] = ()
    near_classes: tuple[str, ...] = ()
    poor_share: Share = 0
    shapes: tuple[PositiveFloat, PositiveFloat] | None = None
    reshaped_share: Share = 0.35
    squash: float = Field(default=1, ge=1)
    lowest_camera: PositiveFloat | None = None


class ExtraData(Settings):
    """`classes` maps the folder's own to those of the model that each may be.

    Without any, the folder holds bare images, which only a teacher labels.
    """

    folder: str
    per_epoch: PositiveInt
    terms: str
    classes: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = Field(
        default_factory=dict
    )
    augmentation: Augmentation = Augmentation()
    teacher_share: Share | None = None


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
    gradient_steps: tuple[PositiveInt, ...] = Field(default=(1,), min_length=1)
    tilt_loss: NonNegativeFloat = 0
    freeze_norms: bool = False
    depth_in_metres: bool = False
    iou_loss: NonNegativeFloat = 1
    teacher_loss: NonNegativeFloat = 1
    teacher_share: Share = 1
    sensor_share: Share = 0.5
    sensor_faults: bool = True
    train_adapters: bool = True
    adapter_pace: PositiveFloat = 0.4
    adapter_decay: float = Field(default=1, gt=0, le=1)

    def steps(self, frames: int) -> int:
        return -(-frames // self.batch_size)


class TrainingConfig(Settings):
    """`holdout` is the share of training frames kept out, in contiguous runs, for validation."""

    name: str = Field(pattern=r"^[^/\\]*[^/\\.][^/\\]*$")  # it names a folder
    architecture: AnyArchitecture
    augmentation: Augmentation = Augmentation()
    schedule: Schedule = Schedule()
    start_from: str | None = None
    fill_depth: bool = False
    teacher: str | None = None
    extra_data: tuple[ExtraData, ...] = ()
    classes: Literal["all", "kitti11"] = "all"
    frames: PositiveInt | None = None
    holdout: float = Field(default=0, ge=0, lt=1)
    temperature: PositiveFloat | None = None
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _settings_go_together(self) -> "TrainingConfig":
        architecture = self.architecture
        cacheable = architecture.can_cache_views(train_adapters=self.schedule.train_adapters)
        if self.augmentation.views and not cacheable:
            raise ValueError(
                "with adapters in the first of blocks, augmentation.views must be null"
            )
        if self.fill_depth and (self.augmentation.views or not self.start_from):
            raise ValueError("fill_depth needs start_from, and augmentation.views must be null")
        if self.fill_depth and self.augmentation.lowest_camera:
            raise ValueError("lowest_camera needs measured depth everywhere, and so no fill_depth")
        if self.augmentation.near_classes and not self.fill_depth:
            raise ValueError("near_classes needs fill_depth")
        if (self.teacher or self.extra_data) and self.augmentation.views:
            raise ValueError("with a teacher or extra_data, augmentation.views must be null")
        if not self.teacher and not all(extra.classes for extra in self.extra_data):
            raise ValueError("extra_data without classes needs a teacher")
        if self.schedule.tilt_loss and not architecture.camera_aware:
            raise ValueError("tilt_loss needs a camera_aware architecture")
        return self

    @classmethod
    def load(cls, path: Path, changes: Sequence[str] = ()) -> "TrainingConfig":
        """Each change is KEY.KEY=VALUE, or another file to lay over this one."""
        with _naming(path):
            return cls.model_validate(reduce(_merged, map(_change, changes), _read(path)))

    def changed(self, changes: Sequence[str]) -> "TrainingConfig":
        with _naming(self.name):
            return self.model_validate(reduce(_merged, map(_change, changes), self.model_dump()))

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial:
            text = yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False)
            partial.write_text(text, "utf-8")

    def open_dataset(self, root: Path) -> Dataset:
        if self.classes == "all":
            if self.start_from:
                return open_dataset(root, assumed=Bundle(self.start_from).model.camera)
            return open_dataset(root)
        dataset = open_dataset(root, KittiElevenClasses.class_names)
        if not isinstance(dataset, KittiElevenClasses):
            raise InputError(f"{self.name} has the classes kitti11, but {root} is not KITTI")
        return dataset


@contextmanager
def _naming(what: object) -> Iterator[None]:
    try:
        yield
    except (OSError, yaml.YAMLError, ValidationError) as error:
        raise InputError(f"cannot use the configuration {what}: {describe(error)}") from error


def _read(path: Path, within: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file that is not there may be one of the shipped ones, such as paper/3dn.yaml."""
    if not path.exists() and (resource("config") / path).is_file():
        path = resource("config") / path
    values = yaml.safe_load(path.read_bytes())
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold keys and values")
    if path.resolve() in within:
        raise InputError(f"{path} extends itself")
    if (base := values.pop("extends", None)) is None:
        return values
    beside = path.parent / str(base)
    parent = beside if beside.exists() and not beside.samefile(path) else resource("config") / base
    return _merged(_read(parent, (*within, path.resolve())), values)


def _change(text: str) -> dict[str, Any]:
    keys, has_value, value = text.partition("=")
    if not has_value:
        return _read(Path(text))
    change = yaml.safe_load(value)
    for key in reversed(keys.split(".")):
        change = {key: change}
    return dict(change)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }
