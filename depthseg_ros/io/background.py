"""Reading and writing on other threads while the network runs, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import repeat, takewhile
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CODEC_THREADS = min(4, os.cpu_count() or 1)  # for pictures, which do not depend on one another

_END: Any = object()


class Background(Generic[Result]):
    """Runs jobs, one after another unless it has several threads.

    A job's error is raised as it is, by a later `submit` or on leaving the block. Leaving waits for
    every job, also after an error or Ctrl-C.
    """

    def __init__(self, threads: int = 1) -> None:
        self._pool = ThreadPoolExecutor(threads, "depthseg")
        self._jobs: deque[Future[Result]] = deque()
        self._most_jobs = threads + 1  # so that a thread finds the next one waiting

    def submit(self, function: Callable[..., Result], *arguments: object) -> list[Result]:
        """With too many jobs under way, this waits for the oldest and returns its result."""
        self._jobs.append(self._pool.submit(function, *arguments))
        return list(self.results(leaving=self._most_jobs))

    def results(self, leaving: int = 0) -> Iterator[Result]:
        while len(self._jobs) > leaving:
            yield self._jobs.popleft().result()

    def __enter__(self) -> "Background[Result]":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._pool.shutdown()
        if error_type is None:
            list(self.results())


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = CODEC_THREADS
) -> Iterator[Result]:
    """As `map`, with the next few results under way. `Executor.map` would start them all."""
    with Background[Result](threads) as background:
        for item in items:
            yield from background.submit(function, item)
        yield from background.results()


def read_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, with the next few being made on another thread."""
    following = map_ahead(partial(next, iter(items)), repeat(_END), threads=1)
    return takewhile(lambda item: item is not _END, following)
