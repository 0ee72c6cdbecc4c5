"""A finished training run to a bundle."""

from pathlib import Path
from typing import get_args

import torch
from safetensors.numpy import save

from depthseg_ros.errors import InputError
from depthseg_ros.files import new_folder, sha256
from depthseg_ros.nn.encoder import Encoder
from depthseg_ros.nn.stages import build_stages
from depthseg_ros.runtime import bundle
from depthseg_ros.runtime.backends.pytorch import TorchBackend
from depthseg_ros.runtime.card import write_card, write_palette
from depthseg_ros.runtime.encoder_weights import encoder_weights
from depthseg_ros.runtime.manifest import Manifest, Model
from depthseg_ros.runtime.reference import write_reference
from depthseg_ros.sensors.arrays import Array
from depthseg_ros.training.checkpoint import Checkpoint
from depthseg_ros.training.graphs import trace, with_plugin
from depthseg_ros.training.reference_scene import reference_inputs

_POSITIONS = f"{bundle.ENCODER_PREFIX}pos_embed"


def export(run: Path, destination: Path) -> None:
    """Write the bundle into a new folder, whole or not at all."""
    checkpoint = Checkpoint.load(run)
    model, epochs = checkpoint.progress.model, checkpoint.progress.config.schedule.epochs
    if checkpoint.progress.epochs_done < epochs:
        raise InputError(
            f"{run} stopped after {checkpoint.progress.epochs_done} of {epochs} epochs; "
            "run the same `depthseg train` again to finish it"
        )
    encoder = Encoder(model.architecture, encoder_weights(model.architecture.encoder))
    tensors = checkpoint.weights | encoder.state_dict(prefix="encoder.")
    weights = {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}
    inputs = reference_inputs(model)

    with new_folder(destination) as folder:
        folder.mkdir()
        own = {name: weights[name] for name in (*checkpoint.weights, _POSITIONS)}
        (folder / bundle.WEIGHTS).write_bytes(save(own))
        for precision in get_args(bundle.Precision):
            for stage, graph in _graphs(model, tensors, inputs, half=precision == "fp16").items():
                (folder / bundle.graph_file(stage, precision)).write_bytes(graph)
        backend = TorchBackend(model, bundle.merge_adapters(weights), "fp32", "cpu")
        write_reference(backend, inputs, folder / bundle.REFERENCE)
        files = {path.name: sha256(path) for path in sorted(folder.iterdir())}
        manifest = Manifest(model=model, files=files).model_dump_json(indent=1)
        (folder / bundle.MANIFEST).write_text(manifest + "\n", "utf-8")
        write_card(folder, model)
        write_palette(model, folder)


def _graphs(
    model: Model, weights: dict[str, torch.Tensor], inputs: dict[str, Array], *, half: bool
) -> dict[bundle.Stage, bytes]:
    encode, segment = build_stages(model.architecture, len(model.classes), weights, half=half)
    image, depth, measured, camera = (torch.from_numpy(array)[None] for array in inputs.values())
    coarse, fine, _ = encode(image)
    features = {"coarse": coarse.contiguous(), "fine": fine.contiguous()}
    arguments = features | {"depth": depth[None], "measured": measured[None], "camera": camera}
    return {
        "encode": trace(encode, {"image": image}, [*features, "estimate"]),
        "segment": trace(segment, arguments, ["labels", "confidence"]),
        "segment_plugin": trace(with_plugin(segment), arguments, ["labels", "confidence"]),
    }
