"""Tables 1 to 6 of Chen, Mensink and Gavves (2019), and our configuration for each row."""

from typing import NamedTuple


class Row(NamedTuple):
    """`source` is the group of our scores that answers the row."""

    method: str
    config: str | None
    figures: tuple[float | None, ...]
    source: str = "sensor"


class PaperTable(NamedTuple):
    title: str
    metrics: tuple[str, ...]
    rows: tuple[Row, ...]


_LABELS = ("miou", "macc")
_BASELINE = Row("Baseline (RGB only)", "baseline", (29.6, 41.2))
_DEPTH_AWARE = Row("Depth-aware convolution", "depth_aware", (36.9, 49.0))
_FINAL = Row("3DN-Conv", "3dn", (39.3, 52.4))

TABLES = {
    1: PaperTable(
        "components of 3DN-Conv, NYUDv2",
        _LABELS,
        (
            _BASELINE,
            _DEPTH_AWARE,
            Row("Gaussian locality", "locality_gaussian", (37.2, 49.4)),
            Row("+ discretised scale", "scale_discrete", (38.5, 51.2)),
            Row("+ bilinear scale", "scale_bilinear", (39.1, 51.7)),
            _FINAL,
        ),
    ),
    2: PaperTable(
        "KITTI (the paper's frames are others)",
        _LABELS,
        (
            Row("Baseline (RGB only)", "kitti_baseline", (35.1, 44.1)),
            Row("Depth-aware convolution", "kitti_depth_aware", (38.1, 48.0)),
            Row("3DN-Conv", "kitti_3dn", (39.2, 50.8)),
        ),
    ),
    3: PaperTable(
        "ways to bring in depth, NYUDv2",
        _LABELS,
        (
            _BASELINE,
            Row("HHA, early fusion", "hha_early", (32.0, 43.5)),
            Row("HHA, late fusion", "hha_late", (33.7, 44.4)),
            Row("Modulation", "modulation", (31.5, 43.4)),
            Row("Non-local attention", "non_local", (32.6, 47.2)),
            _DEPTH_AWARE,
            _FINAL,
        ),
    ),
    4: PaperTable(
        "depth estimation, NYUDv2",
        ("rms", "log10", "gradient"),
        (
            Row("Laina et al.", None, (0.573, 0.055, 0.137)),
            Row("DORN", None, (0.509, 0.051, 0.140)),
            Row("D-DFN", "ddfn", (0.528, 0.049, 0.092), "depth"),
        ),
    ),
    5: PaperTable(
        "sources of depth, NYUDv2",
        _LABELS,
        (
            _BASELINE,
            _FINAL._replace(method="3DN-Conv, sensor"),
            Row("3DN-Conv, DORN", None, (33.2, 44.3)),
            Row("3DN-Conv, D-DFN", "3dn_estimated", (36.4, 48.1), "estimated"),
        ),
    ),
    6: PaperTable(
        "pre-trained networks, NYUDv2",
        (*_LABELS, "pixel_accuracy"),
        (
            Row("RefineNet", None, (46.5, 58.9, 73.6)),
            Row("FCN, RGB and HHA", None, (34.0, 46.1, 65.4)),
            Row("Qi et al.", None, (43.1, 55.7, None)),
            Row("Wang and Neumann", None, (48.4, 61.1, None)),
            Row("DFN", "dfn", (45.5, 58.8, 72.7)),
            Row("DFN + 3DN-Conv, sensor", "dfn_3dn", (48.2, 61.2, 74.8)),
            Row("DFN + 3DN-Conv, D-DFN", "dfn_3dn_estimated", (47.0, 59.5, 74.3), "estimated"),
        ),
    ),
}
