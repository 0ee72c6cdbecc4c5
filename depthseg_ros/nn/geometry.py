"""Per-pixel shape cues from depth, as extra input to the segmentation decoder."""

import torch
from torch import Tensor
from torch.nn import functional

CHANNELS = 5


def shape_cues(depth: Tensor, camera: Tensor, d0: float) -> Tensor:
    """Log distance, offset below the optical axis and surface normal, as (N, 5, H, W).

    `camera` holds fx, fy, cx and cy as fractions of the image's width and height.
    """
    height, width = depth.shape[2:]
    fx, fy, cx, cy = camera[:, :, None, None].split(1, 1)
    x = ((torch.arange(width, device=depth.device) + 0.5) / width - cx) / fx
    y = ((torch.arange(height, device=depth.device)[:, None] + 0.5) / height - cy) / fy
    distance = torch.log(depth / d0)
    padded = functional.pad(distance, (1, 1, 1, 1), mode="replicate")
    # Inverse depth is linear in the ray on a plane, so its slopes give the normal.
    slope_x = (padded[:, :, 1:-1, :-2] - padded[:, :, 1:-1, 2:]) * fx * (width / 2)
    slope_y = (padded[:, :, :-2, 1:-1] - padded[:, :, 2:, 1:-1]) * fy * (height / 2)
    normal = torch.cat([slope_x, slope_y, 1 - x * slope_x - y * slope_y], 1)
    normal = normal / normal.square().sum(1, keepdim=True).sqrt()
    return torch.cat([distance, y * depth / d0, normal], 1)
