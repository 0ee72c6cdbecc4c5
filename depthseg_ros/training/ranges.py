"""What the encoder's linear layers are fed, so that a bundle can run them in int8."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

import torch
from torch import Tensor, nn

from depthseg_ros.bundle.folder import RANGE_PREFIX, Bundle
from depthseg_ros.nn.encoder import Encoder

_EXACT_BLOCKS = 1  # on a blank wall, the first must keep the faint difference that position makes


def input_ranges(encoder: Encoder, images: Iterable[Tensor]) -> dict[str, Tensor]:
    """By layer, each channel's lowest, mean and highest input, as (3, channels)."""
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def record(name: str, _layer: nn.Module, inputs: tuple[Tensor]) -> None:
        (batch,) = inputs
        tokens = batch.flatten(0, 1).float().cpu()
        seen[name].append(torch.stack([tokens.amin(0), tokens.mean(0), tokens.amax(0)]))

    hooks = [
        layer.register_forward_pre_hook(partial(record, name))
        for index, block in enumerate(encoder.transformer.blocks)
        for name, layer in block.named_modules(prefix=f"blocks.{index}")
        if isinstance(layer, nn.Linear) and index >= _EXACT_BLOCKS
    ]
    for image in images:
        encoder(image)
    for hook in hooks:
        hook.remove()
    views = {name: torch.stack(spans, 1) for name, spans in seen.items()}
    return {
        name: torch.stack([low.amin(0), mean.mean(0), high.amax(0)])
        for name, (low, mean, high) in views.items()
    }


def widened(ranges: Mapping[str, Tensor], base: Bundle) -> dict[str, Tensor]:
    """Also spanning what `base` saw, since the ranges of a few frames would clip other scenes."""
    stored, wider = base.own_weights(), dict(ranges)
    for name, (low, mean, high) in ranges.items():
        if RANGE_PREFIX + name in stored:
            known_low, _, known_high = torch.from_numpy(stored[RANGE_PREFIX + name])
            wider[name] = torch.stack([low.minimum(known_low), mean, high.maximum(known_high)])
    return wider
