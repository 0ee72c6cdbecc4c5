"""Noticing images that DDS lost on the way, and saying what helps."""

import os
from collections import deque
from collections.abc import Sequence

import numpy as np

from depthseg_ros.resources import resource

PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
PROFILE_VARIABLE = PROFILE_VARIABLES[os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")]

_WINDOW_SECONDS = 5
_TOLERATED_LOSS = 0.2


def profile_path() -> str:
    return str(resource("config") / "fastdds_large_images.xml")


def use_large_image_profile() -> None:
    """Without it even reliable images can take seconds to arrive. A user's own profile stays."""
    if not any(name in os.environ for name in PROFILE_VARIABLES):
        os.environ[PROFILE_VARIABLE] = profile_path()


def recent_rate(times: Sequence[float], now: float) -> float:
    """Events per second over the last few seconds."""
    recent = [time for time in times if now - time < _WINDOW_SECONDS]
    if len(recent) < 2:
        return len(recent) / _WINDOW_SECONDS
    return (len(recent) - 1) / max(recent[-1] - recent[0], now - recent[1], 1e-6)


class StreamMeter:
    """The rate of a topic, and how much of it is missing, judged by gaps in its stamps."""

    def __init__(self) -> None:
        self._stamps: deque[int] = deque(maxlen=100)
        self._times: deque[float] = deque(maxlen=100)

    def add(self, stamp: int, now: float) -> None:
        if self._times and now - self._times[-1] > _WINDOW_SECONDS:
            self._stamps.clear()  # a pause is no loss
        self._stamps.append(stamp)
        self._times.append(now)

    def rate(self, now: float) -> float:
        return recent_rate(self._times, now)

    def best_effort_advice(self, now: float) -> str | None:
        """What to do, if a stream that is known to be best effort is losing images."""
        share = self._loss() if self.rate(now) else 1
        if share <= _TOLERATED_LOSS:
            return None
        return (
            f"about {share:.0%} of a best-effort publisher's images do not arrive. Make it "
            f"reliable, or start it with {PROFILE_VARIABLE}={profile_path()}"
        )

    def _loss(self) -> float:
        gaps = np.diff(self._stamps)
        gaps = gaps[gaps > 0]
        if len(gaps) < 5:
            return 0.0
        periods = np.rint(gaps / np.quantile(gaps, 0.1)).clip(1, 30)
        return float(1 - len(gaps) / periods.sum())
