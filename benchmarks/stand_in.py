"""A back end that repeats one real answer, so that all the rest can be timed."""

import time
from copy import deepcopy
from typing import cast

from depthseg_ros import Segmenter
from depthseg_ros.arrays import Array
from depthseg_ros.backends.contract import Backend, Labelled


class _Repeating:
    """Gives copies of what a real back end made of the first frame."""

    def __init__(self, backend: Backend, seconds: float) -> None:
        self._backend, self._seconds = backend, seconds
        self._estimate: Array | None = None
        self._labelled: Labelled | None = None
        self.features = backend.features

    def encode(self, image: Array, camera: Array) -> Array:
        if self._seconds:
            time.sleep(self._seconds)
        if self._estimate is None:
            self._estimate = self._backend.encode(image, camera)
        return self._estimate.copy()

    def segment(self, depth: Array, measured: Array, camera: Array, _blend: object) -> Labelled:
        self._labelled = first = self._labelled or self._backend.segment(depth, measured, camera)
        return deepcopy(first)  # a stream changes the probabilities in place


def stand_in_for(segmenter: Segmenter, milliseconds: float = 0) -> Segmenter:
    """Like a GPU, its back end now takes so long for a frame, and leaves the CPU free meanwhile."""
    segmenter._backend = cast(Backend, _Repeating(segmenter._backend, milliseconds / 1000))
    return segmenter
