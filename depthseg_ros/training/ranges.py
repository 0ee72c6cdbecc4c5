"""What the encoder's linear layers are fed, so that a bundle can run them in int8."""

from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from depthseg_ros.nn.encoder import normalise
from depthseg_ros.training.frames import Frames
from depthseg_ros.training.learner import SharedEncoderLearner

_VIEWS = 32
_EXACT_BLOCKS = 2  # on a blank wall, these must keep the faint difference that position makes


@torch.no_grad()
def input_ranges(learner: SharedEncoderLearner, frames: Frames) -> dict[str, Tensor]:
    """By layer, each channel's lowest, mean and highest input, as (3, channels)."""
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def record(name: str, _layer: nn.Module, inputs: tuple[Tensor]) -> None:
        x = inputs[0][0].float().cpu()
        seen[name].append(torch.stack([x.amin(0), x.mean(0), x.amax(0)]))

    hooks = [
        layer.register_forward_pre_hook(partial(record, name))
        for name, layer in learner.encoder.transformer.blocks.named_modules(prefix="blocks")
        if isinstance(layer, nn.Linear) and int(name.split(".")[1]) >= _EXACT_BLOCKS
    ]
    weight, rng = next(learner.encoder.parameters()), np.random.default_rng(0)
    for index in np.unique(np.linspace(0, len(frames) - 1, _VIEWS).astype(int)).tolist():
        image = frames.augmented([index], 0, rng, weight.device)["image"]
        with torch.autocast(weight.device.type, torch.bfloat16, weight.dtype == torch.bfloat16):
            learner.encoder(normalise(image, learner.architecture).to(weight.dtype))
    for hook in hooks:
        hook.remove()
    views = {name: torch.stack(spans, 1) for name, spans in seen.items()}
    return {
        name: torch.stack([low.amin(0), mean.mean(0), high.amax(0)])
        for name, (low, mean, high) in views.items()
    }
