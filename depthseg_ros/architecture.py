"""The shape of a network, shared by training configurations and bundle manifests."""

from typing import Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from depthseg_ros.errors import InputError, describe

PATCH = 14
GRID_STRIDE = PATCH // 2
LABELS_PER_CELL = 10
UNLABELLED = 255


class Settings(BaseModel):
    """Immutable settings in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


Kind = TypeVar("Kind", bound=Settings)


def validated(kind: type[Kind], values: dict[str, object]) -> Kind:
    """Settings from a user's values, or an error that names each bad one."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(describe(error)) from error


class EncoderSource(Settings):
    """A pretrained timm vision transformer on the Hugging Face hub."""

    repository: str = "timm/vit_small_patch14_dinov2.lvd142m"
    revision: str = "4610ca143709d58a633b6397a74412c2c3842454"
    sha256: str = "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081"


class Architecture(Settings):
    """One encoder and two decoders. Sizes are (width, height); lengths are metres."""

    encoder: EncoderSource = EncoderSource()
    input_size: tuple[PositiveInt, PositiveInt]
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)
    blocks: tuple[PositiveInt, ...] = (5, 9, 12)
    adapted_blocks: NonNegativeInt = 0
    convolution: Literal["neighborhood", "plain"] = "neighborhood"
    sigma: PositiveFloat
    d0: PositiveFloat
    depth_range: tuple[PositiveFloat, PositiveFloat]

    @model_validator(mode="after")
    def _fits_together(self) -> "Architecture":
        if self.input_size[0] % PATCH or self.input_size[1] % PATCH:
            raise ValueError(f"input_size must be multiples of {PATCH}")
        if not self.blocks or list(self.blocks) != sorted(set(self.blocks)):
            raise ValueError("blocks must be in rising order")
        if self.blocks[-1] - self.adapted_blocks < self.blocks[0]:
            raise ValueError("adapted_blocks must all come after the first of blocks")
        if self.depth_range[0] >= self.depth_range[1]:
            raise ValueError("depth_range must be near, then far")
        return self

    @property
    def grid_size(self) -> tuple[int, int]:
        """Where the decoders end, and the size of the depth they take and give."""
        return self.input_size[0] // GRID_STRIDE, self.input_size[1] // GRID_STRIDE
