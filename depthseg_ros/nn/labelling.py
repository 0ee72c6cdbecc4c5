"""Labels and confidence at full size, without upsampling every class."""

import torch
from torch import Tensor

_LEVELS = 65535  # with 8 bits of class beside it, this still fits a float32 exactly


def class_probabilities(logits: Tensor) -> Tensor:
    """(1, classes, H, W) to (H, W, classes)."""
    _, classes, height, width = logits.shape
    rows = logits.permute(0, 2, 3, 1).reshape(-1, classes)
    # `bundle.blending` finds this softmax in an exported graph, and expects a row for each cell.
    return rows.float().softmax(1).view(height, width, classes)


def label_pixels(logits: Tensor, scale: int) -> tuple[Tensor, Tensor]:
    return most_probable(class_probabilities(logits), scale)


def most_probable(probabilities: Tensor, scale: int) -> tuple[Tensor, Tensor]:
    """The best class and its bilinearly interpolated probability, as uint8 images.

    `probabilities` is (H, W, classes), and the images are `scale` times as large. Between four
    grid points only their four winners compete.
    """
    height, width, classes = probabilities.shape
    probability, device = probabilities.view(-1, classes), probabilities.device

    rows = torch.arange(-1, height + 1, device=device).clamp(0, height - 1)
    columns = torch.arange(-1, width + 1, device=device).clamp(0, width - 1)
    points = rows[:, None] * width + columns
    corners = torch.stack([points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]], -1)
    corners = corners.view(-1, 4)
    candidates = _winners(probability)[corners]

    far = (torch.arange(scale, device=device) + 0.5) / scale
    sides = torch.stack([1 - far, far])
    weights = (sides[:, None, :, None] * sides[None, :, None, :]).reshape(4, -1) * _LEVELS

    # Packing the class below the probability makes one maximum find both.
    packed = [
        (probability.flatten()[corners * classes + candidate] @ weights).floor() * 256
        + candidate.float()
        for candidate in candidates.split(1, 1)
    ]
    best = torch.maximum(torch.maximum(*packed[:2]), torch.maximum(*packed[2:]))
    best = best.view(height + 1, width + 1, scale, scale).transpose(1, 2)
    margin = scale // 2
    best = best.reshape((height + 1) * scale, -1)[margin:-margin, margin:-margin]
    level = (best / 256).floor()
    return (best - level * 256).to(torch.uint8), (level / 256).floor().to(torch.uint8)


def _winners(probability: Tensor) -> Tensor:
    """Each row's best class. An argmax would become a sort in OpenVINO."""
    is_best = probability >= probability.amax(1, keepdim=True)
    classes = torch.arange(probability.shape[1], device=probability.device)
    return (is_best.float() * classes.float()).amax(1).long()
