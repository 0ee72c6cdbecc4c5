"""What the node has been doing lately, and whether that is as it should be."""

import logging
import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from depthseg_ros.nodes.transport import StreamMeter, recent_rate

log = logging.getLogger(__name__)

HARDWARE_ID = "depthseg_ros"

_THROTTLE_SECONDS = 10
_RECENT_SECONDS = 3
_WINDOW = 200


class Served(NamedTuple):
    """One labelled frame. Times are monotonic seconds."""

    arrived: float
    started: float
    inference: float
    published: float
    depth_source: str
    calibrated: bool


class Report(NamedTuple):
    errors: list[str]
    warnings: list[str]
    values: dict[str, str]


class Health:
    """Written to by the executor and the inference thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._images = StreamMeter()
        self._served: deque[Served] = deque(maxlen=_WINDOW)
        self._counts = {"received": 0, "labelled": 0, "failed": 0}
        self._problems: dict[str, tuple[str, float]] = {}
        self._last_logged: dict[str, float] = {}
        self._failure: str | None = None
        self._started = time.monotonic()

    def received(self, stamp: int, now: float) -> None:
        with self._lock:
            self._images.add(stamp, now)
            self._counts["received"] += 1

    def served(self, frame: Served, problems: Mapping[str, str]) -> None:
        with self._lock:
            self._served.append(frame)
            self._counts["labelled"] += 1
            self._failure = None
            for topic, reason in problems.items():
                self._note(f"{topic} not in use", reason)

    def failed(self, reason: str) -> None:
        with self._lock:
            self._counts["failed"] += 1
            self._failure = reason
            self._note("frame dropped", reason)

    def report(self, image_topic: str, *, published: bool, reliable: bool) -> Report:
        with self._lock:
            now = time.monotonic()
            rate = self._images.rate(now)
            if published and not reliable and (advice := self._images.best_effort_advice(now)):
                self._note("images lost", advice, after_start=True)
            elif not rate:
                cause = "its publisher is silent" if published else "nothing publishes it"
                self._note("no images", f"{image_topic}: {cause}", after_start=True)
            recent = {
                what: reason
                for what, (reason, when) in self._problems.items()
                if now - when < _RECENT_SECONDS
            }
            warnings = [f"{what}: {reason}" for what, reason in recent.items()]
            errors = [f"frame dropped: {self._failure}"] if self._failure and rate else []
            values = {"input rate (Hz)": f"{rate:.1f}"} | self._figures(now)
            return Report(
                errors, [text for text in warnings if text not in errors], values | recent
            )

    def _figures(self, now: float) -> dict[str, str]:
        figures = {f"frames {name}": str(count) for name, count in self._counts.items()}
        received, labelled, failed = self._counts.values()
        figures["frames dropped"] = str(received - labelled - failed)
        if self._served:
            last = self._served[-1]
            times = np.array([frame[:4] for frame in self._served])
            arrived, started, inference, published = times.T
            figures["output rate (Hz)"] = f"{recent_rate(published.tolist(), now):.1f}"
            for name, seconds in (("latency", published - arrived), ("inference", inference)):
                for rank in (50, 95, 99):
                    figures[f"{name} p{rank} (ms)"] = f"{1000 * np.percentile(seconds, rank):.1f}"
            figures["overhead p50 (ms)"] = (
                f"{1000 * np.median(published - started - inference):.2f}"
            )
            figures["depth source"] = last.depth_source
            figures["camera"] = "calibrated" if last.calibrated else "assumed: the training camera"
        return figures

    def _note(self, what: str, reason: str, *, after_start: bool = False) -> None:
        now = time.monotonic()
        if after_start and now - self._started < _RECENT_SECONDS:
            return
        self._problems[what] = reason, now
        # Numbers change from frame to frame while the cause stays the same.
        cause = what + "".join(filter(str.isalpha, reason))[:24]
        if now - self._last_logged.get(cause, -np.inf) >= _THROTTLE_SECONDS:
            self._last_logged[cause] = now
            log.warning("%s: %s", what, reason)
