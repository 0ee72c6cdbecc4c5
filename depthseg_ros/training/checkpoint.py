"""A run's whole state in one safetensors file, replaced atomically after each epoch."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from depthseg_ros.bundle.manifest import Model
from depthseg_ros.errors import InputError
from depthseg_ros.io.files import atomic_path
from depthseg_ros.settings import Settings
from depthseg_ros.training.config import TrainingConfig

FILE = "checkpoint.safetensors"


class Progress(Settings):
    """What was trained, how, and how far."""

    format: Literal[1, 2, 3, 4] = 4  # each adds optional keys
    model: Model
    config: TrainingConfig
    frames_digest: str | None = None
    epochs_done: int = 0
    temperature: float | None = None  # divides the logits

    @property
    def is_calibrated(self) -> bool:
        """Whether what follows the last epoch is done: temperature, coverage and int8 ranges."""
        return self.temperature is not None

    @property
    def is_finished(self) -> bool:
        """Whether it can be exported. Format 1 had no calibration."""
        trained = self.epochs_done >= self.config.schedule.epochs
        return trained and (self.is_calibrated or self.format == 1)


@dataclass(frozen=True)
class Checkpoint:
    """Tensors are named `weights/<name>`, `optimiser/<index>/<name>` and `ranges/<layer>`."""

    progress: Progress
    tensors: dict[str, Tensor]

    @classmethod
    def capture(
        cls, progress: Progress, network: nn.Module, optimiser: torch.optim.Optimizer
    ) -> "Checkpoint":
        tensors = {f"weights/{name}": tensor for name, tensor in network.state_dict().items()}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        return cls(progress, {name: tensor.contiguous() for name, tensor in tensors.items()})

    @classmethod
    def load(cls, run: Path) -> "Checkpoint":
        try:
            with safe_open(run / FILE, "pt") as file:
                progress = Progress.model_validate_json(file.metadata()["progress"])
                return cls(progress, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except (OSError, SafetensorError, ValidationError) as error:
            raise InputError(f"{run} holds no readable training run: {error}") from error

    def save(self, run: Path) -> None:
        with atomic_path(run / FILE) as partial:
            save_file(self.tensors, partial, {"progress": self.progress.model_dump_json()})
            with partial.open("rb") as file:
                os.fsync(file.fileno())  # or a power cut could keep the new name without the data

    @property
    def weights(self) -> dict[str, Tensor]:
        return self._under("weights/")

    @property
    def ranges(self) -> dict[str, Tensor]:
        return self._under("ranges/")

    def restore(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        network.load_state_dict(self.weights)
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for path, tensor in self._under("optimiser/").items():
            index, name = path.split("/")
            state[int(index)][name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        # The fused step takes a moment to lie in memory as its parameter does, and does not check.
        for parameter, moments in optimiser.state.items():
            for name in moments.keys() - {"step"}:
                moments[name] = torch.empty_like(parameter).copy_(moments[name])

    def _under(self, prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): tensor
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }
