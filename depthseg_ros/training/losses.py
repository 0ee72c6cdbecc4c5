"""What the two decoders are trained to minimise."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from depthseg_ros.geometry.ground import NARROWEST_PATCH
from depthseg_ros.nn import geometry
from depthseg_ros.training.views import LABEL_SAMPLES


def class_shares(labels: Tensor, classes: int) -> Tensor:
    """The share of each grid cell that each class covers, as (N, H, W, classes).

    Probabilities trained on shares put edges inside a cell once they are interpolated.
    """
    samples = functional.pixel_unshuffle(labels[:, None], LABEL_SAMPLES).permute(0, 2, 3, 1)
    shares = torch.zeros(*samples.shape[:3], classes + 1, device=labels.device)
    shares.scatter_(3, samples.clamp(max=classes).long(), 1 / LABEL_SAMPLES**2, reduce="add")
    return shares[..., :classes]


def segmentation_loss(
    logits: Tensor, labels: Tensor, class_weights: Tensor, iou_weight: float
) -> Tensor:
    """Weighted cross-entropy, plus a soft IoU over the classes in the batch."""
    target = class_shares(labels, logits.shape[1]).flatten(0, 2)
    log_probability = logits.permute(0, 2, 3, 1).flatten(0, 2).float().log_softmax(1)
    weighted = target * class_weights
    cross_entropy = -(weighted * log_probability).sum() / weighted.sum().clamp(min=1)
    probability = log_probability.exp() * target.sum(1, keepdim=True)
    area, difference = target.sum(0), (probability - target).abs().sum(0)
    missed = 2 * difference / (probability.sum(0) + area + difference + 1)
    return cross_entropy + iou_weight * _mean(missed, area > 0)


def coarse_loss(logits: Tensor, shares: Tensor, members: Tensor) -> Tensor:
    """Cross-entropy that accepts any class within a coarse label.

    `shares` is (N, H, W, labels), and `members` (labels, classes) has 1 for each class of a label.
    """
    within = logits.permute(0, 2, 3, 1).float().softmax(-1) @ members.T
    return -(shares * within.clamp(min=1e-9).log()).sum() / shares.sum().clamp(min=1)


def teacher_loss(logits: Tensor, taught: Tensor, allowed: Tensor) -> Tensor:
    """The divergence from a teacher's probabilities, once they are cut down to the `allowed` ones.

    Both are (N, H, W, classes). Cells that the teacher left at 0 do not count.
    """
    target = functional.normalize(taught * allowed, p=1, dim=-1)
    log_probability = logits.permute(0, 2, 3, 1).float().log_softmax(-1)
    divergence = functional.kl_div(log_probability, target, reduction="none").sum(-1)
    return _mean(divergence, target.sum(-1) > 0)


def depth_loss(
    depth: Tensor, target: Tensor, gradient_weight: float, steps: Sequence[int] = (1,)
) -> Tensor:
    """Eq. 12 and 13 of the paper, on depth or its log. A target that is not finite is unknown.

    Gradients are taken between pixels that are each of `steps` apart.
    """
    known = target.isfinite()
    error = depth - target.nan_to_num(0, 0, 0)
    gradients = (
        _mean((lines[..., step:] - lines[..., :-step]).abs(), both[..., step:] & both[..., :-step])
        for lines, both in ((error, known), (error.mT, known.mT))
        for step in steps
    )
    return _mean(error.abs(), known) + gradient_weight * sum(gradients) / len(steps)


def tilt_loss(log_depth: Tensor, camera: Tensor, ground: Tensor, down: Tensor) -> Tensor:
    """About the radians between gravity and the normal of the plane through the estimated ground.

    Two degrees move depth by a few percent at most, so the depth loss alone hardly sees them.
    """
    x, y = torch.broadcast_tensors(*geometry.rays(camera, *log_depth.shape[1:]))
    rays = torch.cat([x, y, torch.ones_like(x)], 1).flatten(2) * ground.flatten(1)[:, None]
    cells = ground.sum((1, 2))
    moments = rays @ rays.mT / cells.clamp(min=1)[:, None, None]
    narrowest = torch.linalg.eigvalsh(moments).amin(1)
    usable = down.isfinite().all(1) & (narrowest > NARROWEST_PATCH**2)
    moments = moments.where(usable[:, None, None], torch.eye(3, device=camera.device))
    plane = torch.linalg.solve(moments, rays @ (-log_depth).exp().flatten(1)[..., None])[..., 0]
    return _mean((functional.normalize(plane) - down.nan_to_num()).abs().sum(1), usable)


def height_loss(height: Tensor, log_error: Tensor, target: Tensor) -> Tensor:
    """The negative log likelihood of a Laplace distribution. NaN marks an unknown target."""
    error = (height - target.nan_to_num()).abs()
    return _mean(error / log_error.exp() + log_error, target.isfinite())


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
