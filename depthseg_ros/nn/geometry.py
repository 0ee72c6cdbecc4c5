"""Per-pixel shape cues from depth, as extra input to the segmentation decoder."""

import torch
from torch import Tensor
from torch.nn import functional

CHANNELS = 5


def rays(camera: Tensor, height: int, width: int) -> tuple[Tensor, Tensor]:
    """x/z of each column and y/z of each row.

    `camera` starts with fx, fy, cx and cy as fractions of the image's width and height.
    """
    fx, fy, cx, cy = camera[:, :4, None, None].split(1, 1)
    x = ((torch.arange(width, device=camera.device) + 0.5) / width - cx) / fx
    y = ((torch.arange(height, device=camera.device)[:, None] + 0.5) / height - cy) / fy
    return x, y


def lens_cues(camera: Tensor, height: int, width: int) -> Tensor:
    """Each pixel's ray and the log of the focal ratio, as (N, 3, H, W)."""
    cues = (*rays(camera, height, width), camera[:, 4, None, None, None].log())
    return torch.cat([cue.expand(-1, 1, height, width) for cue in cues], 1)


def shape_cues(depth: Tensor, camera: Tensor, d0: float) -> Tensor:
    """Log distance, offset below the optical axis and surface normal, as (N, 5, H, W)."""
    height, width = depth.shape[2:]
    fx, fy = camera[:, :2, None, None].split(1, 1)
    x, y = rays(camera, height, width)
    distance = torch.log(depth / d0)
    padded = functional.pad(distance, (1, 1, 1, 1), mode="replicate")
    # Inverse depth is linear in the ray on a plane, so its slopes give the normal.
    slope_x = (padded[:, :, 1:-1, :-2] - padded[:, :, 1:-1, 2:]) * fx * (width / 2)
    slope_y = (padded[:, :, :-2, 1:-1] - padded[:, :, 2:, 1:-1]) * fy * (height / 2)
    normal = torch.cat([slope_x, slope_y, 1 - x * slope_x - y * slope_y], 1)
    normal = normal / normal.square().sum(1, keepdim=True).sqrt()
    return torch.cat([distance, y * depth / d0, normal], 1)
