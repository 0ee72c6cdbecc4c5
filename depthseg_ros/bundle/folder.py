"""A model on disk: its manifest, trained weights, graphs and reference."""

import json
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from depthseg_ros.arrays import Array
from depthseg_ros.bundle.blending import BLEND, add_blend
from depthseg_ros.bundle.cache import cached
from depthseg_ros.bundle.encoder_weights import encoder_weights
from depthseg_ros.bundle.manifest import FORMAT, Manifest
from depthseg_ros.errors import BundleError, describe
from depthseg_ros.io.files import sha256
from depthseg_ros.resources import resource

Stage = Literal["encode", "segment", "segment_plugin"]
Precision = Literal["fp32", "fp16"]

MANIFEST, WEIGHTS, REFERENCE = "manifest.json", "weights.safetensors", "reference.npz"
ENCODER_PREFIX, ADAPTER_PREFIX, RANGE_PREFIX = "encoder.transformer.", "adapters.", "ranges."


def graph_file(stage: Stage, precision: Precision) -> str:
    return f"{stage}.{precision}.onnx"


def merge_adapters(weights: dict[str, Array]) -> dict[str, Array]:
    """The weights, with each low-rank adapter added into the encoder layer that it is named for."""
    merged = dict(weights)
    for name in weights:
        if name.startswith(ADAPTER_PREFIX) and name.endswith(".up"):
            stem = name.removesuffix(".up")
            layer = ENCODER_PREFIX + stem.removeprefix(ADAPTER_PREFIX).replace("/", ".") + ".weight"
            merged[layer] = weights[layer] + weights[name] @ weights[f"{stem}.down"]
    return merged


class Bundle:
    """A shipped model by name, or any bundle by folder. Every file is checked on opening."""

    def __init__(self, model: str | Path) -> None:
        self.folder = _locate(model)
        manifest = _read_manifest(self.folder / MANIFEST)
        for name, digest in manifest.files.items():
            if not (self.folder / name).is_file() or sha256(self.folder / name) != digest:
                raise BundleError(
                    f"{self.folder / name} is missing or damaged; copy or export the bundle again"
                )
        self.model = manifest.model
        self.identity = manifest.model_dump_json()

    def weights(self) -> dict[str, Array]:
        """The bundle's own tensors win: they include the resized position embedding."""
        architecture = self.model.architecture
        if architecture.encoder is None:
            return self.own_weights()
        encoder = load_file(encoder_weights(architecture.encoder))
        named = {ENCODER_PREFIX + name: array for name, array in encoder.items()}
        return merge_adapters(named | self.own_weights())

    def own_weights(self) -> dict[str, Array]:
        return {
            name: array.astype(np.float32) if array.dtype == np.float16 else array
            for name, array in load_file(self.folder / WEIGHTS).items()
        }

    @property
    def has_int8(self) -> bool:
        with safe_open(self.folder / WEIGHTS, "numpy") as file:
            return any(name.startswith(RANGE_PREFIX) for name in file.keys())  # noqa: SIM118

    def onnx(self, stage: Stage, precision: Precision) -> bytes:
        """A complete ONNX model, weights included."""
        name = graph_file(stage, precision)
        return cached(name, self.cache_key(stage), lambda: self._assemble(name, stage))

    def cache_key(self, stage: Stage) -> list[str]:
        """All that a stage's assembled graph depends on, and so whatever is built from it."""
        return [self.identity] if stage == "encode" else [self.identity, BLEND]

    def int8_encode(self, *, vnni: bool) -> bytes:
        """The FP32 encode stage, with the encoder's linear layers in int8."""
        name, key = graph_file("encode", "fp32"), [self.identity, vnni]
        assemble = partial(self._assemble, name, "encode", int8=True, vnni=vnni)
        return cached("encode.int8.onnx", key, assemble)

    def _assemble(self, name: str, stage: Stage, *, int8: bool = False, vnni: bool = True) -> bytes:
        """The stored graph takes its weights as inputs; here they become constants."""
        import onnx  # slow to import, and a warm start never gets here

        from depthseg_ros.bundle.quantisation import quantise

        model = onnx.load_model_from_string((self.folder / name).read_bytes())
        weights = self.weights() if stage == "encode" else self.own_weights()
        for value in [value for value in model.graph.input if value.name in weights]:
            dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
            array = weights[value.name].astype(dtype)
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
            model.graph.input.remove(value)
        if stage != "encode" and self.model.architecture.has_segmenter:
            add_blend(model.graph, self.model)
        if int8:
            ranges = {
                f"{ENCODER_PREFIX}{name.removeprefix(RANGE_PREFIX)}.weight": span
                for name, span in weights.items()
                if name.startswith(RANGE_PREFIX)
            }
            quantise(model.graph, ranges, vnni=vnni)
        return bytes(model.SerializeToString())


def shipped_models() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in resource("models").glob(f"*/{MANIFEST}")}


def _locate(model: str | Path) -> Path:
    shipped = shipped_models()
    folder = shipped[model] if isinstance(model, str) and model in shipped else Path(model)
    if not (folder.expanduser() / MANIFEST).is_file():
        raise BundleError(
            f"the model {str(model)!r} is neither one of {', '.join(sorted(shipped))} "
            f"nor a folder with a {MANIFEST}"
        )
    return folder.expanduser()


def _read_manifest(path: Path) -> Manifest:
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict) and entries.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise BundleError(
                f"{path} has format {entries['format']} and this release reads up to {FORMAT}; "
                "upgrade depthseg_ros"
            )
        return Manifest.model_validate(entries)
    except (OSError, ValueError) as error:
        raise BundleError(f"{path} is damaged: {describe(error)}") from error
