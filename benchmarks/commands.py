"""Whole processes, from start to end: their time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from benchmarks.recordings import record
from depthseg_ros import Segmenter

app = typer.Typer(help=__doc__)

_FIRST_LABELS = (
    "import sys, numpy, depthseg_ros\n"
    "depthseg_ros.Segmenter(sys.argv[1]).segment(numpy.zeros((480, 640, 3), 'uint8')).labels\n"
)
_DEPTHSEG = "-m", "depthseg_ros.cli"
_VGA = (640, 480)


def timed(*arguments: object, cache: Path | None = None) -> str:
    """Seconds and peak resident megabytes of one Python process."""
    own_cache = {"XDG_CACHE_HOME": str(cache), "HF_HOME": _hub_cache()} if cache else {}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, env=os.environ | own_cache, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return f"{time.perf_counter() - started:.2f} s, at most {usage.ru_maxrss / 1e3:.0f} MB"


def _hub_cache() -> str:
    from huggingface_hub.constants import HF_HOME

    return HF_HOME


@app.command()
def start(models: list[str]) -> None:
    """From starting Python to the first labels, with an empty cache and a warm one."""
    for model in models:
        with tempfile.TemporaryDirectory() as cache:
            for state in ("cold", "warm"):
                print(f"{model}, {state}:", timed("-c", _FIRST_LABELS, model, cache=Path(cache)))


@app.command()
def own_model(
    model: str = "indoor", frames: int = 300, labelled: int = 20, epochs: int = 8
) -> None:
    """`frames` on a 640x480 bag, and `fit` on a few labelled frames with depth."""
    segmenter = Segmenter(model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bag = record(folder / "long", segmenter, _VGA, frames, with_depth=True).bag
        picking = "frames", bag, "--model", model, "-n", labelled, "-o", folder / "picked"
        print(f"frames, {labelled} of {frames}:", timed(*_DEPTHSEG, *picking), flush=True)
        dataset = record(folder / "short", segmenter, _VGA, labelled, with_depth=True).dataset
        options = "--start-from", model, "--set", f"schedule.epochs={epochs}"
        fitting = timed(*_DEPTHSEG, "fit", dataset, folder / "bundle", *options, cache=folder)
        print(f"fit, {labelled} frames for {epochs} epochs:", fitting)


@app.command("eval")
def evaluate(bag: Path) -> None:
    """`depthseg eval` on a bag of your own."""
    with tempfile.TemporaryDirectory() as report:
        print(f"eval {bag.name}:", timed(*_DEPTHSEG, "eval", bag, "-o", report))


if __name__ == "__main__":
    app()
