"""The reference back end. On CUDA its 3DN-Convs run the fused kernel."""

import torch

from depthseg_ros.errors import BackendError
from depthseg_ros.nn.stages import build_stages
from depthseg_ros.runtime.bundle import Precision
from depthseg_ros.runtime.manifest import Model
from depthseg_ros.sensors.arrays import Array


class TorchBackend:
    def __init__(
        self, model: Model, weights: dict[str, Array], precision: Precision, device: str
    ) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise BackendError("PyTorch finds no CUDA device")
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        stages = build_stages(
            model.architecture, len(model.classes), tensors, half=precision == "fp16"
        )
        self._encode, self._segment = (stage.to(device) for stage in stages)
        self._device = device
        self._features: list[torch.Tensor] = []

    @torch.inference_mode()
    def encode(self, image: Array) -> Array:
        *self._features, estimate = self._encode(self._batch(image))
        depth: Array = estimate[0, 0].cpu().numpy()
        return depth

    @torch.inference_mode()
    def segment(self, depth: Array, measured: Array, camera: Array) -> tuple[Array, Array]:
        inputs = map(self._batch, (depth[None], measured[None], camera))
        labels, confidence = self._segment(*self._features, *inputs)
        return labels.cpu().numpy(), confidence.cpu().numpy()

    def close(self) -> None:
        del self._encode, self._segment, self._features

    def _batch(self, array: Array) -> torch.Tensor:
        return torch.tensor(array[None], device=self._device)
