"""What this CPU allows in int8."""

import os
from pathlib import Path

_CAPS_BELOW_VNNI = ("SSE41", "AVX", "AVX2", "AVX512_CORE")


def int8_weight_bits() -> int:
    """Without VNNI, a processor adds pairs of products in 16 bits, which 8-bit weights overflow."""
    if os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in _CAPS_BELOW_VNNI:
        return 7
    return 8 if "vnni" in Path("/proc/cpuinfo").read_text("ascii", "ignore") else 7
