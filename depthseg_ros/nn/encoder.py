"""The frozen vision transformer."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn

from depthseg_ros.architecture import Architecture


def normalise(image: Tensor, architecture: Architecture) -> Tensor:
    """uint8 (N, H, W, 3) to standardised float32 (N, 3, H, W)."""
    # The cast comes first: TensorRT 10.3 can do nothing else with uint8.
    x = image.float()
    mean, std = x.new_tensor(architecture.mean), x.new_tensor(architecture.std)
    return ((x - 255 * mean) / (255 * std)).permute(0, 3, 1, 2)


class Encoder(nn.Module):
    """Patch features of the chosen blocks, stacked along channels. Random without `weights`."""

    def __init__(self, architecture: Architecture, weights: Path | None) -> None:
        super().__init__()
        self.blocks = [block - 1 for block in architecture.blocks]
        self.transformer = timm.create_model(
            architecture.encoder.repository.removeprefix("timm/"),
            pretrained=weights is not None,
            pretrained_cfg_overlay={"file": str(weights)},
            img_size=architecture.input_size[::-1],
        )
        self.channels = len(self.blocks) * self.transformer.embed_dim
        self.requires_grad_(False).eval()

    def forward(self, image: Tensor) -> Tensor:
        stages = self.transformer.forward_intermediates(
            image, self.blocks, norm=True, stop_early=True, intermediates_only=True
        )
        return torch.cat(stages, 1)
