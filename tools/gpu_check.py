"""Every device test and GPU benchmark that the installed libraries allow, into one results file.

It imports `depthseg_ros` only once it knows that it can, so a bare machine is told what it lacks.
"""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from tools.gpu_steps import GPU, SMALL_WHEELS, Step, steps
from trt_plugins.gpu import find_gpu

_PACKAGES = re.compile(r"torch|triton|tensorrt(.cu\d+)?|pycuda|cuda.bindings")
_MOST_CHARACTERS = 6000  # of a step's output


class Outcome(NamedTuple):
    text: str
    failed: bool


def run(step: Step) -> Outcome:
    command = [sys.executable, "-u", *step.arguments]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=output, stderr=errors, start_new_session=True)
        try:
            fault = f"it exited with {code}" if (code := process.wait(step.seconds)) else ""
        except subprocess.TimeoutExpired:
            fault = f"it did not end within {step.seconds:g} s; PATIENCE=2 allows twice as long"
        finally:
            with suppress(ProcessLookupError):  # its children too, or one would keep the GPU
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        errors.seek(0)
        text = output.read() + (errors.read() if fault else "")
    text = text.strip().replace(f"{Path.cwd()}/", "")[-_MOST_CHARACTERS:]
    if fault or not text.startswith("|"):
        text = f"```\n{text}\n```"
    return Outcome(f"**Failed:** {fault}.\n\n{text}" if fault else text, failed=bool(fault))


def attempt(step: Step, *, has_gpu: bool) -> Outcome:
    """A machine may lack a GPU or its libraries. To lack only our small wheels is a fault."""
    lacking = [need for need in step.needs if not (has_gpu if need == GPU else find_spec(need))]
    if not lacking:
        return run(step)
    if set(lacking) <= set(SMALL_WHEELS):
        remedy = "`pip install -r requirements/gpu-check.txt`"
        return Outcome(f"**Failed:** it needs {', '.join(lacking)}: {remedy}.", failed=True)
    return Outcome(f"Not measured: it needs {', '.join(lacking)}.", failed=False)


def model_to_use(name: str, scratch: Path) -> tuple[str, str]:
    """The shipped model; or, where its encoder cannot be had, a copy with a seeded random one."""
    if not all(map(find_spec, (*SMALL_WHEELS, "torch"))):
        return name, f"The model is `{name}`."
    from depthseg_ros.bundle.folder import Bundle
    from depthseg_ros.errors import BundleError

    bundle = Bundle(name)
    try:
        bundle.weights()
    except BundleError:
        from tools.random_encoder import with_random_encoder

        folder = with_random_encoder(shutil.copytree(bundle.folder, scratch / bundle.folder.name))
        os.environ["DEPTHSEG_ENCODER_DIR"] = str(folder)
        return str(folder), f"The model is `{name}`, with a seeded random encoder: no download."
    return name, f"The model is `{name}`."


def installed_versions() -> str:
    found = {package.name or "": package.version for package in metadata.distributions()}
    return ", ".join(f"{name} {found[name]}" for name in sorted(filter(_PACKAGES.fullmatch, found)))


def main(
    peer: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A torch.export program (.pt2) to time beside each frame."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A shipped model's name; indoor by default.")
    ] = None,
    patience: Annotated[float, typer.Option(min=0, help="Multiplies each time limit.")] = 1,
    rehearse: Annotated[
        bool, typer.Option(help="Run the steps on the CPU at small sizes, and write no file.")
    ] = False,
    results: Path = Path("benchmarks/results"),
) -> None:
    """Exits 1 if a step fails or runs out of time."""
    if rehearse:
        os.environ |= {"CUDA_VISIBLE_DEVICES": "", "DEPTHSEG_TEST_DEVICE": "cpu"}
    gpu = find_gpu()
    hardware = gpu.name if gpu else f"{platform.machine()} without a GPU"
    subject = f"{hardware} {model or ''}".lower()
    path = results / f"{re.sub(r'[^a-z0-9_]+', '-', subject).strip('-')}.md"
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        model, note = model_to_use(model or ("fast" if rehearse else "indoor"), Path(scratch))
        os.environ["DEPTHSEG_TEST_MODEL"] = model
        report = f"# {gpu or hardware}\n\n`make gpu-check` with {installed_versions()}. {note}\n"
        print(report, flush=True)
        for step in steps(model, peer or [], rehearse=rehearse):
            outcome = attempt(step._replace(seconds=step.seconds * patience), has_gpu=bool(gpu))
            section = f"## {step.title}\n\n{outcome.text}\n"
            print(section, flush=True)
            report += f"\n{section}"
            if outcome.failed:
                failures.append(step.title)
            if not rehearse:  # after each step, so that an interrupted check keeps what it found
                results.mkdir(parents=True, exist_ok=True)
                path.write_text(report, "utf-8")
    if not rehearse:
        print(f"Wrote {path}")
    if failures:
        sys.exit(f"Failed: {'; '.join(failures)}")


if __name__ == "__main__":
    typer.run(main)
