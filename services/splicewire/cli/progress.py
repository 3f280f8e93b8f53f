"""Progress on stderr: bars on a terminal, and one line for each stage in a log."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from splicewire.work import COMPILER_LOG, Progress


@contextmanager
def progress_display() -> Iterator[Progress]:
    with _bars() if sys.stderr.isatty() else _lines() as progress:
        log, handler = logging.getLogger(COMPILER_LOG), _AsStage(progress)
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        try:
            yield progress
        finally:
            log.removeHandler(handler)


class _AsStage(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def emit(self, record: logging.LogRecord) -> None:
        self._progress(record.getMessage(), 0)


@contextmanager
def _lines() -> Iterator[Progress]:
    seen = set()

    def report(stage: str, done: float) -> None:
        if stage not in seen:
            seen.add(stage)
            print(f"{stage} ...", file=sys.stderr, flush=True)

    yield report


@contextmanager
def _bars() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = (progress.SpinnerColumn(), text, progress.BarColumn(), progress.TimeElapsedColumn())
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def report(stage: str, done: float) -> None:
            if stage not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, completed=1)
                tasks[stage] = bars.add_task(stage, total=1)
            bars.update(tasks[stage], completed=done)

        yield report
