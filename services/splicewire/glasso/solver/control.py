"""Threads, progress and cancellation for one fit.

The fit runs beside the calling thread, which does nothing but report. So progress is regular however long a
kernel takes, and the kernels need only watch one flag.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from splicewire.errors import CancelledError
from splicewire.work import Item, Progress, Result, in_threads

STAGE = "graphical lasso"


def spans(count: int, step: int) -> list[tuple[int, int]]:
    return [(first, min(first + step, count)) for first in range(0, count, step)]


class Control:
    def __init__(self, threads: int | None) -> None:
        self.threads = threads
        self.stop = np.zeros(1, np.bool_)
        self.done = 0.0

    def advance(self, done: float) -> None:
        self.done = max(self.done, float(done))

    def check(self) -> None:
        if self.stop[0]:
            raise CancelledError("The fit was cancelled.")

    def each(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        def checked(item: Item) -> Result:
            self.check()
            return function(item)

        return in_threads(checked, items, self.threads if len(items) > 1 else 1)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return list(self.each(function, items))

    def run(self, fit: Callable[[], Result], progress: Progress) -> Result:
        progress(STAGE, 0.0)
        with ThreadPoolExecutor(1) as pool:
            try:
                future = pool.submit(fit)
                while not wait([future], timeout=0.1).done:
                    progress(STAGE, self.done)
            finally:
                self.stop[0] = True
        result = future.result()
        progress(STAGE, 1.0)
        return result
