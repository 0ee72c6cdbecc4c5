"""What the two decoders are trained to minimise."""

import torch
from torch import Tensor
from torch.nn import functional

from depthseg_ros.training.feature_cache import LABEL_SAMPLES


def class_shares(labels: Tensor, classes: int) -> Tensor:
    """The share of each grid cell that each class covers, as (N, H, W, classes).

    Probabilities trained on shares put edges inside a cell once they are interpolated.
    """
    samples = functional.pixel_unshuffle(labels[:, None], LABEL_SAMPLES).permute(0, 2, 3, 1)
    shares = torch.zeros(*samples.shape[:3], classes + 1, device=labels.device)
    shares.scatter_(3, samples.clamp(max=classes).long(), 1 / LABEL_SAMPLES**2, reduce="add")
    return shares[..., :classes]


def segmentation_loss(logits: Tensor, labels: Tensor, class_weights: Tensor) -> Tensor:
    """Weighted cross-entropy, plus a soft IoU over the classes in the batch."""
    target = class_shares(labels, logits.shape[1]).flatten(0, 2)
    log_probability = logits.permute(0, 2, 3, 1).flatten(0, 2).float().log_softmax(1)
    weighted = target * class_weights
    cross_entropy = -(weighted * log_probability).sum() / weighted.sum().clamp(min=1)
    probability = log_probability.exp() * target.sum(1, keepdim=True)
    area, difference = target.sum(0), (probability - target).abs().sum(0)
    missed = 2 * difference / (probability.sum(0) + area + difference + 1)
    return cross_entropy + _mean(missed, area > 0)


def depth_loss(log_depth: Tensor, log_target: Tensor, gradient_weight: float) -> Tensor:
    """Eq. 12 and 13 of the paper, on log depth. A target that is not finite has no reading."""
    known = log_target.isfinite()
    error = log_depth - log_target.nan_to_num(0, 0, 0)
    across = _mean(error.diff(dim=-1).abs(), known[..., 1:] & known[..., :-1])
    down = _mean(error.diff(dim=-2).abs(), known[..., 1:, :] & known[..., :-1, :])
    return _mean(error.abs(), known) + gradient_weight * (across + down)


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
