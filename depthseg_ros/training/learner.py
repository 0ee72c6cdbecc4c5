"""Both decoders on one batch of cached views."""

import numpy as np
import torch
from torch import Tensor, nn

from depthseg_ros.nn.decoders import Decoders
from depthseg_ros.nn.encoder import Encoder, normalise
from depthseg_ros.sensors.anchoring import anchor
from depthseg_ros.training.augmentation import degrade_depth
from depthseg_ros.training.config import TrainingConfig


class Learner(nn.Module):
    """Runs the decoders as a robot does: estimate depth, fuse it with the sensor's, segment."""

    def __init__(self, encoder: Encoder, decoders: Decoders, config: TrainingConfig) -> None:
        super().__init__()
        self.encoder, self.decoders = encoder, decoders
        self.architecture = config.architecture
        self.dropout = nn.Dropout2d(config.schedule.feature_dropout)

    def forward(self, batch: dict[str, Tensor], sensor: Tensor) -> tuple[Tensor, Tensor]:
        """Class logits and estimated log depth. `sensor` is 0 where it gave no reading."""
        image, camera = normalise(batch["image"], self.architecture), batch["camera"]
        dtype = next(self.encoder.parameters()).dtype
        features = batch["features"].to(dtype)
        if self.encoder.adapted:
            later = self.encoder.run_adapted(batch["tokens"].to(dtype))
            features = torch.cat([features, later.view(*features.shape[:3], -1).to(dtype)], -1)
        coarse, fine = self.decoders.neck(self.dropout(features.permute(0, 3, 1, 2)), image)
        log_depth = self.decoders.depth(coarse, fine)[:, 0] + camera[:, 4, None, None].log()
        pairs = zip(log_depth.detach().exp().cpu().numpy(), sensor.cpu().numpy(), strict=True)
        fused = torch.from_numpy(np.stack([anchor(*pair) for pair in pairs])).to(sensor)
        depth = fused.clamp(*self.architecture.depth_range)[:, None]
        measured = (sensor > 0).float()[:, None]
        return self.decoders.segmentation(coarse, fine, depth, measured, camera), log_depth


def simulate_sensors(depth: Tensor, rng: np.random.Generator) -> Tensor:
    """Half of the frames get an imperfect sensor and half get none, so one model serves both."""
    sensors = [degrade_depth(frame, rng) * (rng.random() < 0.5) for frame in depth.cpu().numpy()]
    return torch.from_numpy(np.stack(sensors)).to(depth)
