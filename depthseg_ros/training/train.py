"""The training loop. Every epoch is seeded by its number, so a resumed run ends the same."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import broadcast_object_list
from filelock import FileLock, Timeout

from depthseg_ros.errors import DepthsegError, InputError
from depthseg_ros.training import checkpoint
from depthseg_ros.training.checkpoint import Checkpoint, Progress
from depthseg_ros.training.experiment import Experiment
from depthseg_ros.training.frames import Frames
from depthseg_ros.training.monitor import Monitor
from depthseg_ros.training.objective import Objective

CONFIG = "config.yaml"

_WARM_UP = 0.05  # of the run
_LARGEST_GRADIENT = 5.0
_VALIDATION_EPOCHS = 8


def train(experiment: Experiment, run: Path) -> None:
    """Train into the folder `run`, or resume what is there. Only the first process writes."""
    config, accelerator = experiment.config, experiment.accelerator
    if config.schedule.batch_size % accelerator.num_processes:
        raise InputError(
            f"batch_size must be a multiple of the {accelerator.num_processes} processes"
        )
    with ExitStack() as stack:
        if accelerator.is_main_process:
            stack.enter_context(_claimed(run))
        optimiser = experiment.optimiser()
        frames, held_out = experiment.training_frames(), experiment.frames(experiment.held_out)
        progress = _resume(experiment, frames, run, optimiser)
        if progress.is_calibrated:
            return
        objective = Objective(
            experiment.model, config.schedule, frames.label_counts, experiment.label_groups
        )
        epochs, monitor = config.schedule.epochs, None
        if accelerator.is_main_process:
            config.save(run / CONFIG)
            steps = config.schedule.steps(len(frames))
            monitor = stack.enter_context(
                closing(Monitor(run, progress.epochs_done, epochs, steps))
            )

        for epoch in range(progress.epochs_done + 1, epochs + 1):
            losses = run_epoch(experiment, frames, objective, optimiser, epoch - 1, monitor)
            progress = progress.model_copy(update={"epochs_done": epoch})
            if monitor:
                picture = experiment.validation.pictures(held_out or frames)
                monitor.epoch(epoch, losses, optimiser.param_groups[0]["lr"], picture)
                if held_out and (epochs - epoch) % _VALIDATION_EPOCHS == 0:
                    monitor.scores(epoch, experiment.validation.scores(held_out))
                Checkpoint.capture(progress, experiment.learner.trained, optimiser).save(run)
        if monitor:
            _calibrated(experiment, progress, optimiser, frames, held_out).save(run)
    accelerator.wait_for_everyone()


@contextmanager
def _claimed(run: Path) -> Iterator[None]:
    run.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(run / ".lock", timeout=0):
            for leftover in run.glob(".partial-*"):
                shutil.rmtree(leftover)
            yield
    except Timeout as error:
        raise InputError(f"another process is training in {run}") from error


def _resume(
    experiment: Experiment, frames: Frames, run: Path, optimiser: torch.optim.Optimizer
) -> Progress:
    """The first process reads the checkpoint for all, so machines need no shared folder."""
    config = experiment.config
    fresh = Progress(model=experiment.model, config=config, frames_digest=frames.digest)
    exists = experiment.accelerator.is_main_process and (run / checkpoint.FILE).exists()
    saved: Checkpoint | None = broadcast_object_list([Checkpoint.load(run) if exists else None])[0]
    if saved is None:
        if (run / CONFIG).exists() and type(config).load(run / CONFIG) != config:
            raise InputError(f"{run / CONFIG} has other settings; choose another folder")
        return fresh
    # Coverage comes last, and the card's words are no setting.
    unsettled = {name: getattr(fresh.model, name) for name in ("coverage", "data", "terms")}
    model = saved.progress.model.model_copy(update=unsettled)
    same_frames = saved.progress.frames_digest in (None, frames.digest)
    if not same_frames or (model, saved.progress.config) != (fresh.model, config):
        raise InputError(
            f"{run} holds a run with other settings or data; remove it, or use another"
        )
    saved.restore(experiment.learner.trained, optimiser)
    return saved.progress.model_copy(update={"format": fresh.format})


def run_epoch(
    experiment: Experiment,
    frames: Frames,
    objective: Objective,
    optimiser: torch.optim.Optimizer,
    epoch: int,
    monitor: Monitor | None = None,
) -> dict[str, float]:
    """Returns the mean of each loss. The last batch is filled up from the first."""
    schedule, seed = experiment.config.schedule, experiment.config.seed
    accelerator, steps = experiment.accelerator, schedule.steps(len(frames))
    order = np.random.default_rng([seed, epoch]).permutation(len(frames))
    batches = np.resize(order, (steps, schedule.batch_size))
    rng = np.random.default_rng([seed, epoch, accelerator.process_index + 1])
    torch.manual_seed(int(rng.integers(2**62)))
    totals: Counter[str] = Counter()
    experiment.network.train()
    own_share = batches[:, accelerator.process_index :: accelerator.num_processes]
    for step, indices in enumerate(own_share.tolist()):
        done = (epoch + (step + 0.5) / steps) / schedule.epochs
        rate = schedule.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group in optimiser.param_groups:
            group["lr"] = rate * group["pace"]
        batch = frames.augmented(indices, epoch, rng, accelerator.device)
        terms = objective.losses(experiment.network(batch, objective.sensor(batch, rng)), batch)
        optimiser.zero_grad()
        accelerator.backward(sum(terms.values()))
        norm = accelerator.clip_grad_norm_(
            experiment.learner.trained.parameters(), _LARGEST_GRADIENT
        )
        if not norm.isfinite():
            raise DepthsegError(f"training diverged in epoch {epoch + 1}; lower learning_rate")
        optimiser.step()
        totals.update({name: term.item() for name, term in terms.items()})
        if monitor:
            monitor.step()
    return {name: total / steps for name, total in totals.items()}


def _calibrated(
    experiment: Experiment,
    progress: Progress,
    optimiser: torch.optim.Optimizer,
    frames: Frames,
    held_out: Frames,
) -> Checkpoint:
    """The finished run, with what export needs to know of the data."""
    learner, temperature = experiment.learner, experiment.config.temperature
    if temperature is None and held_out:
        temperature = experiment.validation.best_temperature(held_out)
    elif temperature is None:
        has_teacher = experiment.config.teacher is not None
        temperature = experiment.validation.teachers_temperature(frames) if has_teacher else 1.0
    model = progress.model.model_copy(update={"coverage": frames.coverage()})
    progress = progress.model_copy(update={"model": model, "temperature": temperature})
    finished = Checkpoint.capture(progress, learner.trained, optimiser)
    ranges = experiment.int8_ranges(frames)
    finished.tensors.update({f"ranges/{name}": span for name, span in ranges.items()})
    return finished
