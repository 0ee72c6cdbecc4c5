"""The shape of a network, shared by training configurations and bundle manifests."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, field_validator

PATCH = 14
GRID_STRIDE = PATCH // 2
LABELS_PER_CELL = 10
UNLABELLED = 255


class Settings(BaseModel):
    """Immutable settings in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class EncoderSource(Settings):
    """A frozen timm vision transformer on the Hugging Face hub."""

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
    convolution: Literal["neighborhood", "plain"] = "neighborhood"
    sigma: PositiveFloat
    d0: PositiveFloat
    depth_range: tuple[PositiveFloat, PositiveFloat]

    @field_validator("input_size")
    @classmethod
    def _whole_patches(cls, size: tuple[int, int]) -> tuple[int, int]:
        if size[0] % PATCH or size[1] % PATCH:
            raise ValueError(f"width and height must be multiples of {PATCH}")
        return size

    @property
    def grid_size(self) -> tuple[int, int]:
        """Where the decoders end, and the size of the depth they take and give."""
        return self.input_size[0] // GRID_STRIDE, self.input_size[1] // GRID_STRIDE
