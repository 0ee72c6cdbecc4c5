"""What this CPU allows in int8."""

import os
from pathlib import Path


def is_capped() -> bool:
    """Whether oneDNN has been told to run as on a processor with neither VNNI nor bfloat16."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in (
        "SSE41",
        "AVX",
        "AVX2",
        "AVX512_CORE",
    )


def has_vnni() -> bool:
    return "vnni" in Path("/proc/cpuinfo").read_text("ascii", "ignore") and not is_capped()
