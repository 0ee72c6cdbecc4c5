"""Low-rank adapters (Hu et al. 2021) in the encoder's last blocks.

They are merged into the encoder's weights when a bundle is loaded, so they cost no time on a robot.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from depthseg_ros.nn.encoder import Encoder

_RANK = 16


class _LowRank(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))
        layer.register_forward_hook(lambda _, inputs, output: output + self(inputs[0]))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(functional.linear(x, self.down), self.up)


def attach_adapters(encoder: Encoder) -> nn.ModuleDict:
    """Adapt every linear layer after the frozen blocks. Keys are layer names, with / for dots."""
    return nn.ModuleDict(
        {
            name.replace(".", "/"): _LowRank(layer)
            for index in encoder.adapted
            for name, layer in encoder.transformer.blocks[index].named_modules(
                prefix=f"blocks.{index}"
            )
            if isinstance(layer, nn.Linear)
        }
    )
