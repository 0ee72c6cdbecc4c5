"""The shape of a network, shared by training configurations and bundle manifests."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

from pydantic import (
    BeforeValidator,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from depthseg_ros.settings import Settings

PATCH = 14
GRID_STRIDE = PATCH // 2

Locality = Literal["gaussian", "exponential", "step", "none"]
Scale = Literal["bilinear", "discrete", "none"]


class EncoderSource(Settings):
    """A pretrained timm vision transformer on the Hugging Face hub."""

    repository: str = "timm/vit_small_patch14_dinov2.lvd142m"
    revision: str = "4610ca143709d58a633b6397a74412c2c3842454"
    sha256: str = "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081"

    @property
    def licence(self) -> str:
        is_dinov2 = (
            self.repository.startswith(("timm/", "facebook/")) and "dinov2" in self.repository
        )
        return "Apache-2.0" if is_dinov2 else "the licence that its repository states"


class Backbone(Settings):
    name: Literal["resnet18", "resnet34", "resnet50", "resnet101"]
    imagenet: bool = False


class Architecture(Settings):
    """What every network has. Sizes are (width, height); lengths are metres."""

    input_size: tuple[PositiveInt, PositiveInt]
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)
    sigma: PositiveFloat
    d0: PositiveFloat
    depth_range: tuple[PositiveFloat, PositiveFloat]
    brightens: bool = False

    size_step: ClassVar[int]
    depth_stride: ClassVar[int]
    logit_stride: ClassVar[int]
    labels_per_cell: ClassVar[int]

    @model_validator(mode="after")
    def _has_valid_sizes(self) -> "Architecture":
        if self.input_size[0] % self.size_step or self.input_size[1] % self.size_step:
            raise ValueError(f"input_size must be multiples of {self.size_step}")
        if self.depth_range[0] >= self.depth_range[1]:
            raise ValueError("depth_range must be near, then far")
        return self

    @property
    def grid_size(self) -> tuple[int, int]:
        """The size of the depth that the network takes and gives."""
        return self.input_size[0] // self.depth_stride, self.input_size[1] // self.depth_stride

    @property
    def logit_size(self) -> tuple[int, int]:
        return self.input_size[0] // self.logit_stride, self.input_size[1] // self.logit_stride

    @property
    @abstractmethod
    def backbone_name(self) -> str:
        """Of the network that does most of the work."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """What a model card says of the networks."""

    def can_cache_views(self, *, train_adapters: bool) -> bool:  # noqa: ARG002
        return True

    @property
    def separate_estimator(self) -> Backbone | None:
        """The backbone of a D-DFN that shares no weights, and so can go with another segmenter."""
        return None

    @property
    def has_separate_segmenter(self) -> bool:
        return False


class SharedEncoder(Architecture):
    """One pretrained transformer and two light decoders: the shipped models."""

    encoder: EncoderSource = EncoderSource()
    blocks: tuple[PositiveInt, ...] = (5, 9, 12)
    adapted_blocks: NonNegativeInt = 0
    convolution: Literal["neighborhood", "plain_with_cues", "plain"] = "neighborhood"
    camera_aware: bool = False
    estimator: bool = True

    size_step = PATCH
    depth_stride = logit_stride = GRID_STRIDE
    labels_per_cell = 10
    has_segmenter: ClassVar[bool] = True

    @model_validator(mode="after")
    def _has_valid_blocks(self) -> "SharedEncoder":
        if not self.blocks or list(self.blocks) != sorted(set(self.blocks)):
            raise ValueError("blocks must be in rising order")
        if self.adapted_blocks > self.blocks[-1]:
            raise ValueError("adapted_blocks cannot be more than the last of blocks")
        if self.camera_aware and not self.estimator:
            raise ValueError("camera_aware needs an estimator")
        return self

    @property
    def needs_depth(self) -> bool:
        """Whether the segmenter reads depth that only a sensor can give it."""
        return not self.estimator and self.convolution != "plain"

    @property
    def backbone_name(self) -> str:
        return "ViT"

    def facts(self) -> dict[str, str]:
        adapted = self.adapted_blocks
        tuning = f"low-rank adapters in its last {adapted} blocks" if adapted else "frozen"
        return {
            "Encoder": f"`{self.encoder.repository}`, which is not part of this bundle; {tuning}",
            "Convolution": self.convolution,
        }

    def frozen_blocks(self, *, train_adapters: bool) -> int:
        """How many of the encoder's first blocks a training run leaves as they are."""
        return self.blocks[-1] - (self.adapted_blocks if train_adapters else 0)

    def can_cache_views(self, *, train_adapters: bool) -> bool:
        """A cached view holds features, so at least the earliest of them must not change."""
        return self.frozen_blocks(train_adapters=train_adapters) >= self.blocks[0]


class SeparateNetworks(Architecture):
    """The paper's networks: a segmenter, a D-DFN, or both, each on a ResNet of its own."""

    segmenter: Literal["deeplabv3", "dfn"] | None
    backbone: Backbone = Backbone(name="resnet50")
    estimator: bool = False
    estimator_backbone: Backbone = Backbone(name="resnet101", imagenet=True)
    head_channels: PositiveInt = 256
    locality: Locality = "gaussian"
    scale: Scale = "bilinear"
    sigma_grows: bool = True
    edge_branch: bool = True
    fusion: Literal["none", "hha_early", "hha_late", "modulation", "non_local"] = "none"

    depth_stride = 1
    size_step = logit_stride = labels_per_cell = 4
    camera_aware: ClassVar[bool] = False
    encoder: ClassVar[None] = None  # all weights are in the bundle

    @model_validator(mode="after")
    def _has_a_network(self) -> "SeparateNetworks":
        if not (self.segmenter or self.estimator):
            raise ValueError("there must be a segmenter, an estimator or both")
        return self

    @property
    def has_segmenter(self) -> bool:
        return self.segmenter is not None

    @property
    def needs_depth(self) -> bool:
        """Whether the segmenter reads depth that only a sensor can give it."""
        return not self.estimator and {self.locality, self.scale, self.fusion} != {"none"}

    @property
    def has_separate_segmenter(self) -> bool:
        return self.has_segmenter

    @property
    def separate_estimator(self) -> Backbone | None:
        return self.estimator_backbone if self.estimator else None

    @property
    def backbone_name(self) -> str:
        return (self.backbone if self.segmenter else self.estimator_backbone).name

    def facts(self) -> dict[str, str]:
        facts = {}
        if self.segmenter:
            facts["Segmenter"] = (
                f"{self.segmenter} on {self.backbone.name}; locality {self.locality}, "
                f"scale {self.scale}, fusion {self.fusion}"
            )
        if self.estimator:
            facts["D-DFN"] = f"on {self.estimator_backbone.name}"
        return facts


def _of_its_kind(value: object) -> object:
    """Chosen here, so that an error speaks of one kind and not of both."""
    if not isinstance(value, dict):
        return value
    return (SeparateNetworks if "segmenter" in value else SharedEncoder).model_validate(value)


AnyArchitecture = Annotated[SharedEncoder | SeparateNetworks, BeforeValidator(_of_its_kind)]
