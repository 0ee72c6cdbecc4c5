"""The files in a bundle that are for people and other programs: its card and its palette."""

import csv
from pathlib import Path

from depthseg_ros.architecture import UNLABELLED
from depthseg_ros.files import atomic_path
from depthseg_ros.runtime.manifest import Model

_FILE = "README.md"
_FIGURES = "## Figures\n"


def write_card(folder: Path, model: Model) -> None:
    architecture, camera = model.architecture, model.camera
    adapted = architecture.adapted_blocks
    tuning = f"low-rank adapters in its last {adapted} blocks" if adapted else "frozen"
    text = f"""# {model.name}

Labels {len(model.classes)} classes, with measured or estimated depth. `manifest.json` lists them.

| Property | Value |
|---|---|
| Encoder | `{architecture.encoder.repository}`, which is not part of this bundle; {tuning} |
| Network input | {architecture.input_size[0]}x{architecture.input_size[1]} |
| Convolution | {architecture.convolution}, sigma {architecture.sigma} m, d0 {architecture.d0} m |
| Estimated depth | {architecture.depth_range[0]} to {architecture.depth_range[1]} m |
| Training camera | {camera.width}x{camera.height}, focal length {camera.fx} px |

## Data and terms

{model.data}

{model.terms}

{_FIGURES}
Not scored yet: run `depthseg eval DATASET --model BUNDLE --update-card`.
"""
    (folder / _FILE).write_text(text, "utf-8")


def write_palette(model: Model, folder: Path) -> None:
    """palette.csv, in the columns that Kimera-Semantics and Hydra read."""
    with (folder / "palette.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["name", "red", "green", "blue", "alpha", "id"])
        for index, (name, colour) in enumerate(zip(model.classes, model.palette, strict=True)):
            rows.writerow([name, *colour, 255, index])
        rows.writerow(["unlabelled", 0, 0, 0, 255, UNLABELLED])


def update_figures(folder: Path, figures: str) -> None:
    """Replace the section Figures, and keep whatever else has been written in the card."""
    before, _, rest = (folder / _FILE).read_text("utf-8").partition(_FIGURES)
    _, heading, after = rest.partition("\n## ")
    with atomic_path(folder / _FILE) as partial:
        partial.write_text(f"{before}{_FIGURES}\n{figures}\n{heading}{after}", "utf-8")
