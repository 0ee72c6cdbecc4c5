"""Training steps of several configurations, reading and augmenting the frames included."""

import tempfile
import time
from pathlib import Path

import typer

from depthseg_ros.training.config import TrainingConfig
from depthseg_ros.training.experiment import Experiment
from depthseg_ros.training.objective import Objective
from depthseg_ros.training.train import run_epoch

_RUNS = {
    "indoor_start.yaml": ["augmentation.views=1", "frames=16"],
    "indoor_adapted.yaml": ["start_from=null", "frames=10"],
    "paper/baseline.yaml": ["schedule.batch_size=2", "frames=2"],
    "paper/3dn.yaml": ["schedule.batch_size=2", "frames=2"],
}


def main(nyudv2: Path) -> None:
    for name, changes in _RUNS.items():
        config = TrainingConfig.load(Path(name), changes)
        with tempfile.TemporaryDirectory() as views:
            experiment = Experiment(config, config.open_dataset(nyudv2), Path(views))
            frames, optimiser = experiment.training_frames(), experiment.optimiser()
            objective = Objective(experiment.model, config.schedule, frames.label_counts)
            for epoch in range(2):  # the first fills the cache
                started = time.perf_counter()
                run_epoch(experiment, frames, objective, optimiser, epoch)
        print(f"{name}: {1000 * (time.perf_counter() - started) / len(frames):.0f} ms a frame")


if __name__ == "__main__":
    typer.run(main)
