"""The two stages of a frame, as every back end runs them."""

import torch
from torch import Tensor, nn

from depthseg_ros.architecture import Architecture
from depthseg_ros.nn.decoders import Decoders
from depthseg_ros.nn.encoder import Encoder, normalise
from depthseg_ros.nn.labelling import label_pixels


class EncodeStage(nn.Module):
    """Image to features and estimated depth."""

    def __init__(self, architecture: Architecture, encoder: Encoder, decoders: Decoders) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder, self.neck, self.depth = encoder, decoders.neck, decoders.depth

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x = normalise(image, self.architecture).to(next(self.neck.parameters()).dtype)
        coarse, fine = self.neck(self.encoder(x), x)
        return coarse, fine, self.depth(coarse, fine).exp()


class SegmentStage(nn.Module):
    """Features and fused depth to labels and confidence."""

    def __init__(self, decoders: Decoders) -> None:
        super().__init__()
        self.segmentation = decoders.segmentation

    def forward(
        self, coarse: Tensor, fine: Tensor, depth: Tensor, measured: Tensor, camera: Tensor
    ) -> tuple[Tensor, Tensor]:
        return label_pixels(self.segmentation(coarse, fine, depth, measured, camera))


def build_stages(
    architecture: Architecture, classes: int, weights: dict[str, Tensor], *, half: bool
) -> tuple[EncodeStage, SegmentStage]:
    """`weights` are named as in the stages; the encoder's start with `encoder.transformer.`."""
    encoder = Encoder(architecture, None)
    decoders = Decoders(architecture, encoder.channels, classes)
    stages = EncodeStage(architecture, encoder, decoders), SegmentStage(decoders)
    for stage in stages:
        stage.to(torch.float16 if half else torch.float32)
        decoders.depth.regress.float()
        stage.load_state_dict({name: weights[name] for name in stage.state_dict()})
        stage.requires_grad_(False).eval()
    return stages
