"""PyTorch: the 3DN-Conv operator and the networks built from it."""

from depthseg_ros.nn.neighborhood_conv import NeighborhoodConv2d
from depthseg_ros.nn.sampling import SharedDepth

__all__ = ["NeighborhoodConv2d", "SharedDepth"]
