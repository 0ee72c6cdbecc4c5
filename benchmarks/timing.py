"""Timing several things side by side."""

import time
from collections.abc import Callable, Mapping

import numpy as np

_BURST = 5


def median_ms(work: Mapping[str, Callable[[], object]], rounds: int = 6) -> dict[str, float]:
    """Takes turns in short bursts, so that a drift in the machine's speed touches all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds):
        for name, call in work.items():
            time.sleep(0.05)  # until the last library's threads stop spinning
            call()
            for _ in range(_BURST):
                started = time.perf_counter()
                call()
                seconds[name].append(time.perf_counter() - started)
    return {name: 1000 * float(np.median(times)) for name, times in seconds.items()}
