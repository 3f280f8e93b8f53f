"""How long work reports progress, is cancelled, and spreads over threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

COMPILER_LOG = "splicewire.compiling"  # the logger that says when a kernel must be compiled

Progress = Callable[[str, float], None]
"""Called with a stage's name and its share done, twice a second or more. It raises to cancel."""


def silent(stage: str, done: float) -> None:
    """The progress callback of a caller who does not watch."""


def usable_threads(threads: int | None = None) -> int:
    """The threads asked for, or else all that this process may use."""
    if threads:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads. It runs only a little ahead, so memory is bounded and it stops soon."""
    count = usable_threads(threads)
    if count == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(count)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
