"""Starting a run from the weights of a bundle."""

import math

import torch
from torch import nn

from depthseg_ros.bundle.folder import ADAPTER_PREFIX, Bundle
from depthseg_ros.bundle.manifest import Model
from depthseg_ros.errors import InputError
from depthseg_ros.labels import indices_of

_CLASSIFIER = "segmentation.classify."
_DEPTH_OFFSET = "depth.regress.bias"


def warm_start(network: nn.Module, model: Model, base: Bundle) -> None:
    """Copy each tensor that both have, and the classifier's row for each class of the same name."""
    own = network.state_dict()
    given = {name: torch.from_numpy(array) for name, array in base.own_weights().items()}
    if base.model.architecture.encoder != model.architecture.encoder:
        given = {name: t for name, t in given.items() if not name.startswith(ADAPTER_PREFIX)}
    if any(name.startswith(ADAPTER_PREFIX) and name not in own for name in given):
        raise InputError(f"start_from: {base.model.name} has more adapted_blocks than {model.name}")
    shared = {
        name: tensor
        for name, tensor in given.items()
        if name in own and tensor.shape == own[name].shape and not name.startswith(_CLASSIFIER)
    }
    if not shared:
        raise InputError(f"start_from: {base.model.name} has no layer in common with {model.name}")
    if _DEPTH_OFFSET in shared:  # D-DFN's output is relative to d0 and to the training camera
        lens = model.camera.focal_ratio(base.model.camera)
        shared[_DEPTH_OFFSET] += math.log(lens * base.model.architecture.d0 / model.architecture.d0)
    network.load_state_dict(shared, strict=False)
    with torch.no_grad():
        for name in own.keys() & given.keys():
            if name.startswith(_CLASSIFIER) and own[name].shape[1:] == given[name].shape[1:]:
                for index, class_name in enumerate(model.classes):
                    for known in indices_of(base.model.classes, class_name):
                        own[name][index] = given[name][known]
