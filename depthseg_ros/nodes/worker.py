"""The inference thread. It always takes the newest image, so no queue can build up."""

import threading
import time
from collections.abc import Callable

from depthseg_ros.sensors.pairing import Arrival


class Worker:
    """`patience` says for how many seconds after its arrival an image should still be held."""

    def __init__(
        self, process: Callable[[Arrival], None], patience: Callable[[Arrival], float]
    ) -> None:
        self._process, self._patience = process, patience
        self._changed = threading.Condition()
        self._newest: Arrival | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="inference", daemon=True)
        self._thread.start()

    def offer(self, image: Arrival) -> None:
        with self._changed:
            self._newest = image
            self._changed.notify()

    def wake(self) -> None:
        """Something arrived that a held image may be waiting for."""
        with self._changed:
            self._changed.notify()

    def stop(self) -> None:
        """Returns once the frame in progress is done."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while image := self._next():
            self._process(image)

    def _next(self) -> Arrival | None:
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._stopping)
            # A held image is not swapped for a newer one, or late depth would never catch up.
            image, self._newest = self._newest, None
            while image and not self._stopping:
                remaining = image.time + self._patience(image) - time.monotonic()
                if remaining <= 0:
                    return image
                self._changed.wait(remaining)
            return None
