"""An evaluation as JSON, as one self-contained HTML page, and as a Markdown table."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from depthseg_ros.bundle.manifest import Model
from depthseg_ros.errors import InputError
from depthseg_ros.evaluation.metrics import EDGE_REACH
from depthseg_ros.evaluation.pages import jpeg, markdown, png, write_pages
from depthseg_ros.evaluation.scorer import Scorer
from depthseg_ros.io.video import VideoWriter

FORMAT = 1

Table = list[list[str]]  # headings first
Sections = Callable[[Mapping[str, Any]], Mapping[str, Table]]  # from the runs, more tables by title


class _Row(NamedTuple):
    heading: str
    group: str  # of a run's summary
    key: str
    style: str


_ROWS = (
    _Row("mIoU (%)", "labels", "miou", ".1f"),
    _Row("Mean accuracy (%)", "labels", "macc", ".1f"),
    _Row("Pixel accuracy (%)", "labels", "pixel_accuracy", ".1f"),
    _Row(f"Accuracy within {EDGE_REACH} px of a depth edge (%)", "labels", "edge_accuracy", ".1f"),
    _Row("Calibration error (%)", "labels", "ece", ".1f"),
    _Row("Depth RMS (m)", "depth", "rms", ".3f"),
    _Row("Depth log10", "depth", "log10", ".3f"),
    _Row("Depth AbsRel", "depth", "abs_rel", ".3f"),
    _Row("Depth delta1", "depth", "delta1", ".3f"),
    _Row("Depth gradient error (m)", "depth", "gradient", ".3f"),
    _Row("Depth RMS in the paper's crop (m)", "cropped_depth", "rms", ".3f"),
    _Row("Depth log10 in the paper's crop", "cropped_depth", "log10", ".3f"),
    _Row("Depth gradient error in the paper's crop (m)", "cropped_depth", "gradient", ".3f"),
    _Row("Latency p50 (ms)", "latency_ms", "p50", ".1f"),
    _Row("Latency p95 (ms)", "latency_ms", "p95", ".1f"),
    _Row("Latency p99 (ms)", "latency_ms", "p99", ".1f"),
)


def default_folder(source: Path) -> Path:
    """The process id keeps apart runs that start in the same second."""
    started = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    return Path("reports") / f"{source.resolve().stem}-{started}-{os.getpid()}"


def video_in(folder: Path) -> VideoWriter:
    """The rate is for frames without stamps, which are stills."""
    return VideoWriter(folder / "video.mp4", rate=2)


def write_report(
    folder: Path,
    model: Model,
    about: dict[str, Any],
    scorers: Mapping[str, Scorer],
    *,
    has_truth: bool,
    sections: Sections | None = None,
) -> dict[str, Any]:
    """Write report.json and report.html, and return each run's summary."""
    if not all(scorer.seconds for scorer in scorers.values()):
        raise InputError("no frame could be scored")
    runs = {name: scorer.summary() for name, scorer in scorers.items()}
    if has_truth and not any(run["labels"] for run in runs.values()):
        raise InputError(
            "no frame has ground truth: its stamps match no image's, or it is all void"
        )
    report = {"format": FORMAT, "model": model.name, **about, "runs": runs}
    if sections:
        report["sections"] = sections(runs)
    legend = next(iter(scorers.values())).legend
    write_pages(
        folder,
        report,
        "report.html",
        model=model,
        about=about,
        scorers=scorers,
        headline=headline(runs),
        scores_depth=any(run["depth"] for run in runs.values()),
        by_distance=distance_table(runs),
        sections=report.get("sections", {}),
        classes=class_table(runs),
        legend=legend,
        depth_scale=jpeg(legend.depth_picture),
        latency=_latency_plot(scorers),
        confusions={
            name: _confusion_plot(scorer)
            for name, scorer in scorers.items()
            if runs[name]["labels"]
        },
    )
    return runs


def headline(runs: Mapping[str, Any], *, timing: bool = True) -> Table:
    """A table with a column for each run, headings first."""
    table = [["Depth", *runs]]
    used = (run["frames_by_depth_source"].items() for run in runs.values())
    table.append(["Frames", *(", ".join(f"{n} {source}" for source, n in u) for u in used)])
    for heading, group, key, style in _ROWS:
        values = [(run[group] or {}).get(key) for run in runs.values()]
        if any(value is not None for value in values) and (timing or group != "latency_ms"):
            table.append([heading, *(_cell(value, style) for value in values)])
    return table


def distance_table(runs: Mapping[str, Any]) -> Table:
    """Two columns for each run whose depth was scored, and a row for each band of distance."""
    scored = {name: bands for name, run in runs.items() if (bands := run["depth_by_distance"])}
    if not scored:
        return []
    table = [["True distance"]]
    for name in scored:
        table[0] += [f"AbsRel, {name}", f"Median bias (%), {name}"]
    for band in next(iter(scored.values())):
        table.append([band])
        for errors in (bands[band] for bands in scored.values()):
            table[-1] += [_cell(errors.get("abs_rel"), ".3f"), _cell(errors.get("bias"), "+.1f")]
    return table


def class_table(runs: Mapping[str, Any]) -> Table:
    scores = [run["labels"]["iou"] for run in runs.values() if run["labels"]]
    if not scores:
        return []
    rows = ([name, *(_cell(iou[name], ".1f") for iou in scores)] for name in scores[0])
    return [["IoU (%)", *runs], *rows]


def card_figures(about: Mapping[str, Any], runs: Mapping[str, Any], *, stress: bool) -> str:
    options = f" {about['options']}" if "options" in about else ""
    method = (
        f"`depthseg eval{' --stress' * stress}{options}` on {about['source']}: single scale, "
        f"scored at full size, on {about['back_end']}."
    )
    tables = [headline(runs, timing=False)]
    if not stress:
        tables += filter(None, (distance_table(runs), class_table(runs)))
    return "\n\n".join([method, *map(markdown, tables)])


def _cell(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _latency_plot(scorers: Mapping[str, Scorer]) -> bytes:
    figure = Figure((9, 2.6), constrained_layout=True)
    axes = figure.subplots()
    for name, scorer in scorers.items():
        axes.plot(1000 * np.array(scorer.seconds), ".-", label=name, linewidth=1, markersize=3)
    axes.set(xlabel="scored frame", ylabel="milliseconds", ylim=(0, None))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return png(figure)


def _confusion_plot(scorer: Scorer) -> bytes:
    counts, size = scorer.confusion.matrix, 3.5 + len(scorer.legend.names) / 9
    figure = Figure((size + 1, size), constrained_layout=True)
    axes = figure.subplots()
    shares = counts[:, :-1] / counts.sum(1, keepdims=True).clip(1)
    image = axes.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100)
    figure.colorbar(image, label="% of the true class", shrink=0.7)
    names = [name.replace("$", r"\$") for name in scorer.legend.names]  # or Matplotlib reads TeX
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set(xlabel="predicted", ylabel="true")
    return png(figure)
