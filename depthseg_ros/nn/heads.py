"""The heads that the paper puts on a ResNet."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from depthseg_ros.nn.blocks import ChannelAttention, conv_norm


class Aspp(nn.Module):
    """DeepLabV3's atrous spatial pyramid pooling (Chen et al. 2017), at output stride 16."""

    output_stride = 16

    def __init__(self, stages: list[int], channels: int) -> None:
        super().__init__()
        atrous = (conv_norm(stages[-1], channels, 3, dilation=rate) for rate in (6, 12, 18))
        self.branches = nn.ModuleList([conv_norm(stages[-1], channels), *atrous])
        self.pooled = nn.Conv2d(stages[-1], channels, 1)
        self.project = conv_norm(5 * channels, channels)

    def forward(self, stages: list[Tensor]) -> Tensor:
        parts = [branch(stages[-1]) for branch in self.branches]
        parts.append(self.pooled(stages[-1].mean((2, 3), keepdim=True)).expand_as(parts[0]))
        return functional.relu(self.project(functional.relu(torch.cat(parts, 1))))


class _ResidualRefinement(nn.Module):
    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.unify = nn.Conv2d(inputs, channels, 1)
        self.refine = nn.Sequential(
            conv_norm(channels, channels, 3), nn.ReLU(), nn.Conv2d(channels, channels, 3, padding=1)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.unify(x)
        return functional.relu(x + self.refine(x))


class SmoothNetwork(nn.Module):
    """DFN's decoder (Yu et al. 2018): from the global average up, through channel attention."""

    output_stride = 32

    def __init__(self, stages: list[int], channels: int) -> None:
        super().__init__()
        self.pooled = nn.Conv2d(stages[-1], channels, 1)
        self.lateral = nn.ModuleList(_ResidualRefinement(count, channels) for count in stages)
        self.merge = nn.ModuleList(ChannelAttention(channels, channels, channels) for _ in stages)
        self.refine = nn.ModuleList(_ResidualRefinement(channels, channels) for _ in stages)

    def forward(self, stages: list[Tensor]) -> Tensor:
        x: Tensor = self.pooled(stages[-1].mean((2, 3), keepdim=True))
        x = x.expand(-1, -1, *stages[-1].shape[2:])
        for index in reversed(range(len(stages))):
            x = self.refine[index](self.merge[index](x, self.lateral[index](stages[index])))
        return x
